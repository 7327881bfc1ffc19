// @module-tag slow
import { symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { RUNTIMES } from "../../helpers/runtimes/index.ts";
import { mustGenerate } from "../prompt/generate.ts";
import { HOSTS } from "../support/loop.ts";
import { sampled } from "../support/sample.ts";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "../support/tools.ts";

const PROJECT = {
  ".gitignore": "node_modules\n",
  "package.json": '{\n  "type": "module"\n}\n',
  "eslint.config.js": 'import js from "@eslint/js";\n\nexport default [js.configs.recommended];\n',
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true } }\n',
  "main.ts": "export const answer: number = 42;\n",
  "main.py": "ANSWER = 42\n",
};
const LINTERS = [
  "eslint --max-warnings 0 .",
  "prettier --check .",
  "ruff check --no-cache",
  "ruff format --check --no-cache",
  "tsc",
];

// The second story edits the prompt and gives up, so the run leaves a displaced file, a note and parked work too.
const AGENT = `echo work >"$RALPH_STORY_ID.txt"
if [ "$RALPH_STORY_ID" = US-001 ]; then $RALPH mark US-001 passed && git add -A && git commit -qm work
else echo "*  untidy" >>.ralph/prompt.md; $RALPH mark US-002 blocked --note "Which database?"; fi`;

async function expectGreen(repo, when) {
  for (const linter of LINTERS) {
    const { code, output } = await repo.run("sh", ["-c", linter]);
    expect(code, `${linter}, ${when}:\n${output}`).toBe(0);
  }
}

test.skipIf(process.platform === "win32").for(sampled("linters", RUNTIMES))(
  "a $name scaffold leaves default ESLint, Prettier, Ruff and tsc green, before and after a run",
  async ({ name, driver }, context) => {
    const tools = [...HOSTS[name].tools, "node", "eslint", "prettier", "ruff", "tsc"];
    requireTools(context, ...tools);
    const repo = createSandbox(context, { tools });
    for (const [file, text] of Object.entries(PROJECT)) repo.write(file, text);
    symlinkSync(join(PROJECT_ROOT, "node_modules"), repo.path("node_modules"));
    repo.commitAll("Start");
    repo.addProgram("claude", AGENT);
    // An overwrite moves this to the archive, which must not turn a check red either.
    repo.write(".ralph/prompt.md", "*  untidy");
    await mustGenerate(
      repo,
      ...["--agent", "claude", "--runtime", name, "--description", "A host", "--check", "test -f main.py"],
      ...["--story", "First", "--story", "Second", "--method", "tdd", "--roles", "--force"],
    );
    await expectGreen(repo, "after the scaffold");

    const RALPH = `${basename(tools[0])} ${driver}`;
    const { code, output } = await repo.run("sh", ["-c", RALPH], { env: { RALPH } });
    expect(code, output).toBe(2);
    expect(repo.readJson("prd.json").userStories).toMatchObject([{ status: "passed" }, { status: "blocked" }]);
    await expectGreen(repo, "after the run");
  },
);
