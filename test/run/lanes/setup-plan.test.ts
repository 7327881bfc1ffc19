import { expect, test } from "vitest";
import { isGenerator } from "../../../helpers/run/lanes/install-scripts.ts";
import { defaultInstalls, joinCommands, stepsForEachCommit } from "../../../helpers/run/lanes/installers.ts";
import { cachePaths } from "../../../helpers/run/lanes/kept-folders.ts";
import { requirementsIn } from "../../../helpers/run/lanes/python/requirements.ts";

test.for([
  [{ "package.json": "", "package-lock.json": "" }, "npm ci"],
  [
    { "package-lock.json": "", "pnpm-lock.yaml": "", "uv.lock": "" },
    "pnpm install --frozen-lockfile && uv sync --frozen",
  ],
  [{ "package.json": '{ "devDependencies": { "vitest": "4" } }' }, "npm install --no-package-lock"],
  [{ "package.json": '{ "dependencies": {} }', "example/yarn.lock": "" }, ""],
  [{ "web/yarn.lock": "__metadata:" }, "(cd web && yarn install --immutable)"],
  [{ "Cargo.lock": "" }, ""],
])("the set-up for %j is found", ([files, command]) => {
  const found = defaultInstalls({
    manifests: Object.keys(files),
    read: (file) => files[file] ?? "",
    isInUse: (folder) => folder === "web/",
  });
  expect(joinCommands(found)).toBe(command);
});

test.for([
  ["npm ci --ignore-scripts", [], ""],
  ["cd web && yarn --frozen-lockfile", [], ""],
  ["python3 -m venv .venv && .venv/bin/pip install -e '.[dev]'", [], ""],
  ["cd web && npm ci && npx prisma generate && npm i", [], "cd web && npx prisma generate && npm i"],
  ["npm ci; sh gen.sh", [], "npm ci; sh gen.sh"],
  ["make deps", [], "make deps"],
  ["npm ci", ["gen"], "npm rebuild --offline gen"],
  ["npm ci --prefix web && make", ["gen"], "npm ci --prefix web && make"],
])("of the set-up %j, with the generators %j, each commit runs %j", ([setup, generators, steps]) => {
  expect(stepsForEachCommit(setup, generators)).toBe(steps);
});

test.for([
  [{ code: "generate(process.env.INIT_CWD)" }, false, true],
  [{ code: "cp ../../schema generated" }, false, true],
  [{ code: 'path.join(__dirname, "..", "..")' }, false, true],
  [{ code: 'require("../../package.json")' }, false, false],
  [{ code: "other-tool" }, true, true],
  [{ code: "node-gyp rebuild", isNative: true }, true, false],
])("the script %j, with leftovers %s, is repeated: %s", ([script, hasLeftovers, isRepeated]) => {
  expect(isGenerator(script, hasLeftovers)).toBe(isRepeated);
});

test("Cargo's target is kept, and Maven's is not", () => {
  expect(cachePaths(["pom.xml", "native/Cargo.toml"]).filter((path) => path.includes("target"))).toEqual([
    "native/target/",
  ]);
});

test("requirements are read as people write them", () => {
  expect(
    requirementsIn("requirements.txt", "# pinned\r\n-e .\r\nflask>=3  # web\r\nrich==13 \\\r\n  --hash=x\r\n"),
  ).toEqual(["flask>=3", "rich==13"]);
  const groups = '[project]\ndependencies = ["a"]\n[dependency-groups]\ndev = ["b", {include-group = "c"}]';
  expect(requirementsIn("pyproject.toml", groups)).toEqual(["a", "b"]);
});
