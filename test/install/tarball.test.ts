import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { RUNTIMES } from "../../helpers/runtimes.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const [{ files }] = JSON.parse(execSync("npm pack --dry-run --json", { cwd: PROJECT_ROOT, encoding: "utf8" }));
const packed = files.map((file) => file.path);
const read = (file) => readFileSync(join(PROJECT_ROOT, file), "utf8");

test("the tarball holds what users need, and nothing else", () => {
  expect(packed.filter((file) => !/^(cli|generators|helpers)\/.*\.(ts|mjs|css)$/.test(file)).sort()).toEqual(
    [
      ...["LICENSE", "README.md", "package.json", "plopfile.mjs", "plopfile.ts", "skills/ralph/SKILL.md"],
      ...["RUNBOOK.md.hbs", "prompt.md.hbs", "prd.schema.json", "prd.json.example"].map((name) => `templates/${name}`),
      ...RUNTIMES.map(({ name }) => `templates/ralph/ralph.${name}`),
      "templates/drivers/typescript/events.ts",
    ].sort(),
  );
});

test("packed code imports only packed files and runtime dependencies", () => {
  const { dependencies } = JSON.parse(read("package.json"));
  const isAvailable = (name, from) =>
    name.startsWith(".")
      ? packed.includes(posix.join(posix.dirname(from), name))
      : name.startsWith("node:") || /^(@[^/]+\/)?[^/]+/.exec(name)[0] in dependencies;
  const imports = packed
    .filter((file) => /\.(ts|mjs)$/.test(file))
    .flatMap((file) =>
      [...read(file).matchAll(/(?:^(?:import|export) (?!type )[^;]*?from |\bimport\()"([^"]+)"/gm)].map((match) => [
        match[1],
        file,
      ]),
    );
  expect(imports).toContainEqual(["./template.ts", "helpers/prompt/render.ts"]);
  expect(imports.filter(([name, file]) => !isAvailable(name, file))).toEqual([]);
});
