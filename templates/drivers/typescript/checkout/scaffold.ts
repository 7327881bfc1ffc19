// What must hold of the loop's own files before any agent starts, and which changes belong to them.

import fs from "node:fs";
import { at, type Context, type WorkTree } from "../../../../helpers/core/context.ts";
import { readText } from "../../../../helpers/core/files.ts";
import type { Tree } from "../../../../helpers/core/git-output.ts";
import { PRD, withoutScaffoldLines } from "../../../../helpers/core/paths.ts";
import { findRunner, readPrompt, runnerArgs } from "../../../../helpers/core/runner.ts";
import type { Prd } from "../../../../helpers/core/types.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { tryGit } from "../core/git.ts";
import { validateBranchName } from "./branch.ts";

/** Finds out now what would otherwise fail in the middle of the night. */
export function refuseUnlessRunnable(context: Context, prd: Prd, model?: string): void {
  validateBranchName(context, prd.branchName);
  if (!context.wrapper?.length) findRunner(context, prd.runner);
  readPrompt(context);
  for (const story of prd.userStories) {
    if (story.status !== "passed") runnerArgs(context.terminal, prd.runner, model ?? story.model);
  }
  if (tryGit(context, ["check-ignore", "--quiet", PRD]).ok) {
    refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json");
  }
}

/** A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work. */
export function withScaffoldGitignore(repo: WorkTree, tree: Tree): Tree {
  if (!tree.work.includes(".gitignore") || !fs.existsSync(at(repo, ".gitignore"))) return tree;
  const committed = tryGit(repo, ["cat-file", "blob", "HEAD:.gitignore"]).out;
  if (withoutScaffoldLines(readText(at(repo, ".gitignore"))) !== withoutScaffoldLines(committed)) return tree;
  return { ...tree, control: [...tree.control, ".gitignore"], work: tree.work.filter((file) => file !== ".gitignore") };
}
