import { expect, test } from "vitest";
import { defaultInstalls, joinCommands } from "../../../helpers/run/lanes/installers.ts";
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
