import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as prettier from "prettier";
import { expect, test, vi } from "vitest";
import { run } from "../../cli/templates.ts";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

async function templates(cwd, ...argv) {
  let output = "";
  vi.spyOn(process, "cwd").mockReturnValue(cwd);
  vi.spyOn(process.stdout, "write").mockImplementation((text) => {
    output += text;
  });
  try {
    return { code: await run(argv), output };
  } finally {
    vi.restoreAllMocks();
  }
}

test("it copies the bundled templates to the repo's root, and keeps one that is there", async (context) => {
  const repo = createSandbox(context);
  repo.write(".ralph/templates/RUNBOOK.md.hbs", "mine");
  repo.write("src/main.js", "");
  const { code, output } = await templates(repo.path("src"));
  expect(code).toBe(0);
  expect(output).toContain("Copied .ralph/templates/prompt.md.hbs\nKept your .ralph/templates/RUNBOOK.md.hbs\n");
  const bundled = readFileSync(join(PROJECT_ROOT, "templates/prompt.md.hbs"), "utf8");
  expect(repo.read(".ralph/templates/prompt.md.hbs")).toBe(bundled);
  expect(repo.read(".ralph/templates/RUNBOOK.md.hbs")).toBe("mine");
});

test("the project's Prettier leaves the copies as they are", async (context) => {
  const repo = createSandbox(context);
  await templates(repo.root);
  for (const name of readdirSync(repo.path(".ralph/templates"))) {
    const filepath = repo.path(`.ralph/templates/${name}`);
    const text = readFileSync(filepath, "utf8");
    expect(await prettier.format(text, { ...(await prettier.resolveConfig(filepath)), filepath })).toBe(text);
  }
});

test("help and a stray argument write nothing", async (context) => {
  const repo = createSandbox(context);
  expect(await templates(repo.root, "--help")).toEqual({ code: 0, output: expect.stringContaining("Usage") });
  await expect(templates(repo.root, "--force")).rejects.toThrow("Unknown flag --force.");
  expect(repo.exists(".ralph")).toBe(false);
});

test("it is refused while the loop holds its lock", async (context) => {
  const repo = createSandbox(context);
  repo.write(".ralph/.lock", "");
  await expect(templates(repo.root)).rejects.toThrow(".ralph/.lock");
  expect(repo.exists(".ralph/templates")).toBe(false);
});

test.skipIf(process.platform === "win32")("it does not write through a symlink", async (context) => {
  const repo = createSandbox(context);
  mkdirSync(repo.path("elsewhere"));
  symlinkSync("elsewhere", repo.path(".ralph"));
  await expect(templates(repo.root)).rejects.toThrow(".ralph is a symbolic link");
  expect(readdirSync(repo.path("elsewhere"))).toEqual([]);
});
