import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { RUNTIMES } from "../../helpers/runtimes/index.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const [{ files }] = JSON.parse(execSync("npm pack --dry-run --json", { cwd: PROJECT_ROOT, encoding: "utf8" }));
const packed = files.map((file) => file.path);
const read = (file) => readFileSync(join(PROJECT_ROOT, file), "utf8");

test("the tarball holds what users need, and nothing else", () => {
  const isCode = (file) => /^(cli|generators|helpers|templates\/drivers)\/.*\.(ts|mjs|css)$/.test(file);
  expect(packed.filter((file) => !isCode(file)).sort()).toEqual(
    [
      ...[
        "CHANGELOG.md",
        "LICENSE",
        "README.md",
        "package.json",
        "plopfile.mjs",
        "plopfile.ts",
        "skills/ralph/SKILL.md",
      ],
      ...["RUNBOOK.md", "prompt.md", "plan.md", "build.md", "review.md", "accept.md", "workflow.yml"].map(
        (name) => `templates/${name}.hbs`,
      ),
      ...["templates/prd.schema.json", "templates/prd.json.example"],
      ...RUNTIMES.map(({ name }) => `templates/ralph/ralph.${name}`),
    ].sort(),
  );
});

test("packed code imports only packed files and runtime dependencies", () => {
  const { dependencies } = JSON.parse(read("package.json"));
  const isAvailable = (name, from) => {
    if (name.startsWith(".")) return packed.includes(posix.join(posix.dirname(from), name));
    return name.startsWith("node:") || /^(@[^/]+\/)?[^/]+/.exec(name)[0] in dependencies;
  };
  const imports = packed
    .filter((file) => /\.(ts|mjs)$/.test(file))
    .flatMap((file) =>
      [...read(file).matchAll(/(?:^(?:import|export) (?!type )[^;]*?from |\bimport\()"([^"]+)"/gm)].map((match) => [
        match[1],
        file,
      ]),
    );
  expect(imports).toContainEqual(["./template.ts", "helpers/scaffold/prompt/render.ts"]);
  expect(imports.filter(([name, file]) => !isAvailable(name, file))).toEqual([]);
});
