import { expect, test, vi } from "vitest";
import { checkWarnings } from "../../helpers/scaffold/check-warnings.ts";
import { createProject, SCAFFOLD } from "../support/project.ts";
import { findTool } from "../support/tools.ts";

const SCRIPTS = { test: "jest --watchAll", unit: "vitest run", types: "tsc -w" };

test.for([
  ["source .venv/bin/activate && pytest", "uses source, which needs bash"],
  ["[[ -f a ]]", "uses [["],
  ["diff <(a) b", "uses <("],
  ["make &>/dev/null", "uses &>"],
  ["set -o pipefail; make | tee", "uses pipefail"],
  ["eslint {src,test}", "uses {src,test}"],
  ["bash -c 'source a && [[ -f b ]]'", undefined],
  ['eslint "{src,test}/**" --source x', undefined],
  ["grep -q [[:alpha:]] a", undefined],
  ["jest --watch", "watches for changes"],
  ["cargo watch -x test", "watches for changes"],
  ["npm test", "watches for changes"],
  ["pnpm run types", "watches for changes"],
  ["(cd api && npm run unit)", "watches for changes"],
  ["npm run unit", undefined],
  ["npm test -- --watchAll=false", undefined],
  ["jest --watchman -w 2", undefined],
  ["node -e 'process.exit(1)'", undefined],
  ["node -e 'process.exit(1)'", "has single quotes", "win32"],
  [`node -e "require('./a')"`, undefined, "win32"],
  ["source env", 'checks run in cmd.exe. Write it as: bash -c "…"', "win32"],
])("the check %j gets the warning %j", ([check, warning, platform = "linux"], context) => {
  const project = createProject(context);
  project.write("package.json", JSON.stringify({ scripts: SCRIPTS }));
  project.write("api/package.json", JSON.stringify({ scripts: { unit: "nodemon test.js" } }));
  vi.spyOn(process, "platform", "get").mockReturnValue(platform);
  expect(checkWarnings(project.root, [check])).toEqual(warning ? [expect.stringContaining(warning)] : []);
});

test("a scaffold and a rebuild both warn of a check that was detected", async (context) => {
  const project = createProject(context);
  project.write("package.json", JSON.stringify({ scripts: SCRIPTS }));
  const warning = "Warning: The check `npm test` watches for changes";
  expect((await project.scaffold()).stderr).toContain(warning);
  expect((await project.ralph(["--rebuild-meta", "--yes"])).stderr).toContain(warning);
});

test.skipIf(process.platform === "win32").for([
  ["python3", "Python 3.9.6", "python3 is version 3.9.6, and the loop needs 3.11 or later."],
  ["python3", "Python 3.11.0", undefined],
  ["git", "git version 2.9.5", "git is version 2.9.5, and the loop needs 2.25.1 or later."],
  ["git", "git version 2.25.0", "git is version 2.25.0, and the loop needs 2.25.1 or later."],
  ["git", "git version 2.25.1", undefined],
  ["git", "git version 2.39.5 (Apple Git-154)", undefined],
])("%s that says %j gets the warning %j", async ([program, version, warning], context) => {
  const project = createProject(context);
  project.addProgram(program, `[ "$1" = --version ] && echo "${version}" || exec "${findTool("git")}" "$@"`);
  const { code, stderr } = await project.ralph([...SCAFFOLD, "--runtime", "py", "--dry-run"]);
  expect([code, /\S+ is version.*or later\./.exec(stderr)?.[0]]).toEqual([0, warning]);
});
