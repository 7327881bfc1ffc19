// From whatever the repo looks like to a tree that an iteration can start on.
import fs from "node:fs";
import path from "node:path";
import { switchBranch, validateBranchName } from "./branch.ts";
import { refuse } from "./ending.ts";
import { makeFolder, readText, remove } from "./files.ts";
import { commitFiles, descent, git, hashWork, readTree, type Tree, tryGit } from "./git.ts";
import { COMMIT_FAILURE, only, PRD, PROGRESS, RUNTIME_FILES } from "./paths.ts";
import { loadPrd, type Prd, pickStory } from "./prd.ts";
import { withdraw } from "./recovery.ts";
import { findRunner, readPrompt, runnerArgs } from "./runner.ts";
import { run, saveState, type Unproven, useStateOf } from "./state.ts";
import { indented, warn } from "./terminal.ts";

export function ensureIdentity(): void {
  if (["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].every((name) => tryGit(["var", name]).ok)) return;
  warn("git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.");
  for (const role of ["AUTHOR", "COMMITTER"]) {
    Object.assign(run.env, { [`GIT_${role}_NAME`]: "ralph", [`GIT_${role}_EMAIL`]: "ralph@localhost" });
  }
}

/** Keeps `git add -A` off the runtime files, even with no .gitignore, and off the loop's own redirected output. */
function excludeRuntimeFiles(): void {
  const file = git(["rev-parse", "--git-path", "info/exclude"]);
  const lines = readText(file).split("\n");
  const wanted = [...RUNTIME_FILES, ".ralph/*.log", "nohup.out"].map((name) => `/${name}`);
  const missing = wanted.filter((line) => !lines.includes(line));
  makeFolder(path.dirname(file));
  if (missing.length) fs.appendFileSync(file, `\n${missing.join("\n")}\n`);
}

/** Finds out now what would otherwise fail in the middle of the night. */
function loadRunnablePrd(): Prd {
  const prd = loadPrd();
  validateBranchName(prd.branchName);
  findRunner(prd);
  readPrompt();
  for (const story of prd.userStories) if (story.status !== "passed") runnerArgs(prd, story);
  if (tryGit(["check-ignore", "--quiet", PRD]).ok) {
    refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json");
  }
  return prd;
}

/** A .gitignore that only gained the ralph lines is part of the scaffold, and no one's work. */
function readTreeAtStart(): Tree {
  const tree = readTree();
  if (!tree.work.includes(".gitignore") || !fs.existsSync(".gitignore")) return tree;
  const ours = ["", "# ralph runtime files", ...RUNTIME_FILES];
  const others = (text: string): string[] =>
    text
      .replace(/^\ufeff/, "")
      .split(/\r?\n/)
      .filter((line) => !ours.includes(line));
  const committed = tryGit(["cat-file", "blob", "HEAD:.gitignore"]).out;
  if (others(readText(".gitignore")).join("\n") !== others(committed).join("\n")) return tree;
  return { ...tree, control: [...tree.control, ".gitignore"], work: tree.work.filter((file) => file !== ".gitignore") };
}

function refuseWork({ work }: Tree): never {
  refuse(
    `There is uncommitted work that is not this loop's to resume:\n${indented(work)}`,
    "Commit it, ignore it, or stash it with git stash push --include-untracked -- <files>. Then run the loop again.",
  );
}

/** Work that the user committed since the last run is theirs, so the story starts again after it. */
function moveBasePastUserWork(head: string): void {
  const { story, left } = run.state;
  if (!story) return;
  const sinceLastRun = left && descent(story.floor, head) && descent(left.head, head);
  if (sinceLastRun && !only("work", sinceLastRun).length) return;
  saveState({ story: { ...story, base: head, floor: head } });
}

/** Runs at the start and after each wait, since a person may have been here. */
export function settleIn(afterWait = false): Tree {
  const { branchName } = loadRunnablePrd();
  excludeRuntimeFiles();
  let tree = readTreeAtStart();
  if (afterWait && (tree.branch !== run.branch || branchName !== run.branch)) {
    refuse(`The repo left the branch ${run.branch} during the wait.`, "Run the loop again when you are done.");
  }
  useStateOf(branchName);
  const { story, left } = run.state;
  if (tree.work.length && (!story || hashWork(tree) !== left?.work)) refuseWork(tree);

  // git may have pruned these commits since.
  const stillThere = ({ start, tip }: Unproven): boolean => tryGit(["rev-list", "-1", start, tip]).ok;
  const unproven = run.state.unproven && stillThere(run.state.unproven) ? run.state.unproven : undefined;
  if (tree.branch !== run.branch) switchBranch(tree, unproven?.start);
  if (unproven) withdraw(unproven);
  const prd = loadRunnablePrd();
  if (prd.branchName !== run.branch) {
    refuse(`On ${run.branch}, prd.json names the branch ${prd.branchName}.`, "Correct its branchName.");
  }

  tree = readTreeAtStart();
  if (tree.work.length && pickStory(prd)?.id !== story?.id) refuseWork(tree);
  const head = commitFiles(tree.head, tree.control, "update the backlog and the loop's files");
  if (unproven) saveState({ unproven: undefined });
  moveBasePastUserWork(head);
  if (!tree.work.length) remove(COMMIT_FAILURE);
  if (!fs.existsSync(PROGRESS)) fs.writeFileSync(PROGRESS, "## Codebase Patterns\n");
  return { ...tree, head, control: [] };
}
