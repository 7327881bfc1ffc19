// What must hold of the loop's own files before any agent starts, and which changes belong to them.
import fs from "node:fs";
import { PATTERNS_HEADING } from "../core/brief.ts";
import { at, type Context, type WorkTree } from "../core/context.ts";
import { readText } from "../core/files.ts";
import { type Tree, tryGit } from "../core/git.ts";
import { PRD, PROGRESS, RUNTIME_FILES } from "../core/paths.ts";
import { refuse } from "../core/refusal.ts";
import { findRunner, readPrompt, runnerArgs } from "../core/runner.ts";
import type { Prd } from "../core/types.ts";
import { validateBranchName } from "./branch.ts";

const GITIGNORE_LINES = ["", "# ralph runtime files", ...RUNTIME_FILES];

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
  const otherLines = (text: string): string =>
    text
      .replace(/^\ufeff/, "")
      .split(/\r?\n/)
      .filter((line) => !GITIGNORE_LINES.includes(line))
      .join("\n");
  const committed = tryGit(repo, ["cat-file", "blob", "HEAD:.gitignore"]).out;
  if (otherLines(readText(at(repo, ".gitignore"))) !== otherLines(committed)) return tree;
  return { ...tree, control: [...tree.control, ".gitignore"], work: tree.work.filter((file) => file !== ".gitignore") };
}

/** Git ignores progress.txt, so a fresh clone lacks it. */
export function ensureProgressFile(repo: WorkTree): void {
  if (!fs.existsSync(at(repo, PROGRESS))) fs.writeFileSync(at(repo, PROGRESS), `${PATTERNS_HEADING}\n`);
}
