import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as prettier from "prettier";
import { expect, test } from "vitest";
import { runBin } from "../support/project.ts";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const refusal = (cause) => ({ code: 1, stderr: expect.stringContaining(cause) });
const templates = (repo, ...argv) => runBin(repo, ["templates", ...argv]);

test("it copies the bundled templates to the repo's root, and keeps one that is there", async (context) => {
  const repo = createSandbox(context);
  repo.write(".ralph/templates/RUNBOOK.md.hbs", "mine");
  repo.write("src/main.js", "");
  const { code, output } = await templates({ ...repo, root: repo.path("src") });
  expect(code).toBe(0);
  expect(output).toContain("Copied .ralph/templates/prompt.md.hbs\nKept your .ralph/templates/RUNBOOK.md.hbs\n");
  const bundled = readFileSync(join(PROJECT_ROOT, "templates/prompt.md.hbs"), "utf8");
  expect(repo.read(".ralph/templates/prompt.md.hbs")).toBe(bundled);
  expect(repo.read(".ralph/templates/RUNBOOK.md.hbs")).toBe("mine");
});

test("the project's Prettier leaves the copies as they are", async (context) => {
  const repo = createSandbox(context);
  await templates(repo);
  for (const name of readdirSync(repo.path(".ralph/templates"))) {
    const filepath = repo.path(`.ralph/templates/${name}`);
    const text = readFileSync(filepath, "utf8");
    expect(await prettier.format(text, { ...(await prettier.resolveConfig(filepath)), filepath })).toBe(text);
  }
});

test("help and a stray argument write nothing", async (context) => {
  const repo = createSandbox(context);
  expect(await templates(repo, "--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("Usage") });
  expect(await templates(repo, "--force")).toMatchObject(refusal("unknown option '--force'"));
  expect(repo.exists(".ralph")).toBe(false);
});

test("it is refused while the loop holds its lock", async (context) => {
  const repo = createSandbox(context);
  repo.write(".ralph/.lock", "");
  expect(await templates(repo)).toMatchObject(refusal(".ralph/.lock"));
  expect(repo.exists(".ralph/templates")).toBe(false);
});

test.skipIf(process.platform === "win32")("it does not write through a symlink", async (context) => {
  const repo = createSandbox(context);
  mkdirSync(repo.path("elsewhere"));
  symlinkSync("elsewhere", repo.path(".ralph"));
  expect(await templates(repo)).toMatchObject(refusal(".ralph is a symbolic link"));
  expect(readdirSync(repo.path("elsewhere"))).toEqual([]);
});
