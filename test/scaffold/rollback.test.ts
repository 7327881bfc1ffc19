import * as fs from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { binHost } from "../../cli/generate.ts";
import { ACTIONS } from "../../generators/actions/index.ts";
import { WORK } from "../../generators/actions/work.ts";
import { ralph } from "../../generators/ralph/index.ts";
import { STAGING } from "../../helpers/files/staging.ts";
import { Transaction } from "../../helpers/files/transaction.ts";
import { systemError, watchFileOperations } from "../support/file-faults.ts";
import { AMEND, createProject, SCAFFOLD } from "../support/project.ts";

/** A scaffold with progress in it, and modes that a careless restore would lose. */
async function useLoop(project) {
  await project.scaffold();
  project.write(".ralph/progress.txt", "hours of learning");
  project.write(".ralph/prompt.md", `Edited.\n${project.read(".ralph/prompt.md")}`);
  project.write(".ralph/.stop", "");
  project.write(".gitignore", "dist\r\n.ralph/.lock");
  project.write("prd.json", `\uFEFF${project.read("prd.json").replaceAll("\n", "\r\n")}`);
  const modes = { "prd.json": 0o600, ".gitignore": 0o666, ".ralph/ralph.js": 0o750, ".ralph/prompt.md": 0o444 };
  for (const [path, mode] of Object.entries(modes)) fs.chmodSync(project.path(path), mode);
}

/** Runs the prompts and the planning action once. Gives a function that runs the other actions, as often as it is called. */
async function planActions(args, terminal) {
  const generator = ralph(binHost(args, terminal));
  const answers = await generator.prompts();
  const [planning, ...others] = generator.actions(answers);
  await ACTIONS[planning.type](answers, planning);
  const work = WORK.get(answers);
  return async () => {
    WORK.set(answers, { ...work, files: new Transaction(work.plan.root) });
    for (const action of others) await ACTIONS[action.type](answers, action);
  };
}

test.for([
  ["a fresh scaffold", SCAFFOLD, (project) => project.write(".gitignore", "dist", 0o640)],
  ["an overwrite", [...SCAFFOLD, "--force", "--runtime", "ts"], useLoop],
  ["a rebuild", ["--rebuild-meta", "--yes", "--runtime", "ts", "--agent", "codex"], useLoop],
  ["an amend", ["--amend", ...AMEND], useLoop],
])("a failure at any file operation of %s leaves the tree as it was", async ([, args, setUp], context) => {
  const project = createProject(context);
  await setUp(project);
  const before = project.tree();
  const warnings = [];
  const carryOut = await planActions(args, { print() {}, printError: (text) => warnings.push(text) });
  const failed = [];
  let count = 0;
  watchFileOperations((name) => {
    if (count++ !== failed.length) return;
    failed.push(name);
    count = Number.NaN;
    throw systemError("EIO");
  });
  for (;;) {
    count = 0;
    const error = await carryOut().catch(({ message }) => message);
    if (!error) break;
    expect(error, failed.join()).toMatch(/Could not .*\(EIO: injected\).*\nNothing was changed\./);
    expect(project.tree(), failed.join()).toEqual(before);
  }
  // Only the very last operation may fail and leave the work standing: removing the temporary files.
  expect(warnings.at(-1)).toContain(`Could not remove ${STAGING} (EIO: injected). It is safe to delete.`);
  expect(failed).toEqual(
    expect.arrayContaining(["mkdirSync", "writeFileSync", "fsyncSync", "copyFileSync", "renameSync"]),
  );
  expect(project.git("status", "--porcelain")).not.toContain(STAGING);
});

test("files that are replaced keep their modes", async (context) => {
  const project = createProject(context);
  await useLoop(project);
  const modes = () => ["prd.json", ".gitignore", ".ralph/ralph.js"].map((path) => fs.statSync(project.path(path)).mode);
  const before = modes();
  await project.scaffold("--force");
  expect(modes()).toEqual(before);
});

test("failures of the rollback itself are listed with the original error, and the old bytes survive", async (context) => {
  const project = createProject(context);
  await useLoop(project);
  const before = project.tree();
  let isRollingBack = false;
  const stop = watchFileOperations((name, args) => {
    const target = `${name} ${basename(String(args.at(-1)))}`;
    if (isRollingBack && ["renameSync prd.json", "unlinkSync ralph.ts"].includes(target)) throw systemError("EROFS");
    if (target !== "renameSync .gitignore" || args[1] !== project.path(".gitignore")) return;
    isRollingBack = true;
    throw systemError("ENOSPC");
  });
  const { code, stderr } = await project.ralph([...SCAFFOLD, "--force", "--runtime", "ts"]);
  stop();

  expect(code).toBe(1);
  expect(stderr).toContain("Could not write .gitignore (ENOSPC: injected)");
  expect(stderr).toContain("The rollback could not remove: .ralph/ralph.ts (EROFS: injected)");
  expect(stderr).not.toContain("Nothing was changed");
  const [, rescued] = /Unrecoverable overwrites: prd\.json \(EROFS: injected; its old content is in (\S+)\)\n/.exec(
    stderr,
  );
  const { "prd.json": oldPrd, ...restored } = before;
  expect(project.tree()).toMatchObject(restored);
  await project.scaffold("--force");
  expect(project.tree()[rescued]).toBe(oldPrd);
});

test.for([
  ["EPERM", 1, 0, 2],
  ["EACCES", 1, 0, 2],
  ["EPERM", 2, 1, 2],
  ["EIO", 1, 1, 1],
])("a rename that fails with %s %i times exits %i after %i tries", async ([error, failures, code, tries], context) => {
  const project = createProject(context);
  await project.scaffold();
  let count = 0;
  watchFileOperations((name) => {
    if (name === "renameSync" && ++count <= failures) throw systemError(error);
  });
  expect([(await project.amend(AMEND)).code, count]).toEqual([code, tries]);
  expect(project.prd().userStories).toHaveLength(2 - code);
  expect(project.exists(STAGING)).toBe(false);
});

test("a file system that cannot fsync is no obstacle", async (context) => {
  const project = createProject(context);
  watchFileOperations((name) => {
    if (name === "fsyncSync") throw systemError("EINVAL");
  });
  expect((await project.ralph(SCAFFOLD)).code).toBe(0);
});
