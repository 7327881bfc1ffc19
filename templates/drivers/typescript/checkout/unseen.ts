// What the checks can see and a commit lacks, although `git status` calls the tree clean.

import fs from "node:fs";
import { at, type Context, type Repo, type WorkTree } from "../../../../helpers/core/context.ts";
import type { Change, Tree } from "../../../../helpers/core/git-output.ts";
import { splitNul } from "../../../../helpers/core/git-output.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { nameFiles, pointersIn } from "../../../../helpers/core/work.ts";
import { git, hashFiles, tryGit } from "../core/git.ts";
import type { Checkout } from "./checkout.ts";

/** Lower case is assume-unchanged, and S is skip-worktree. */
const OVERLOOKED = /^([a-zS]) 100\d+ (\w+) \d\t(.+)$/s;

function isSparse(repo: WorkTree): boolean {
  return tryGit(repo, ["config", "--bool", "core.sparseCheckout"]).out === "true";
}

function overlookedEdits(repo: WorkTree): string[] {
  const entries = splitNul(git(repo, ["ls-files", "-z", "-v", "--stage"])).flatMap((entry) => {
    const [, flag = "", hash, file] = OVERLOOKED.exec(entry) ?? [];
    return file ? [{ flag, hash, file, exists: fs.existsSync(at(repo, file)) }] : [];
  });
  const missing = entries.filter(({ exists }) => !exists);
  // A sparse checkout leaves its skip-worktree files out.
  const deleted = missing.length && isSparse(repo) ? missing.filter(({ flag }) => flag.toLowerCase() !== "s") : missing;
  const present = entries.filter(({ exists }) => exists);
  const hashes = hashFiles(
    repo,
    present.map(({ file }) => file),
  );
  return [
    ...deleted.map(({ file }) => `deleted ${file}`),
    ...present.flatMap(({ hash, file }, index) =>
      hashes[index] === hash ? [] : [`${hashes[index] ?? "unreadable"} ${file}`],
    ),
  ];
}

/**
 * Edits to files that git was told to overlook, and untracked files in submodules.
 * Each is a word that stands for its content, a space, and its path.
 */
function hiddenChanges(repo: Repo, tree: Tree): string[] {
  const inSubmodules = tree.untidySubmodules.flatMap((folder) => {
    const untracked = splitNul(git(repo, ["-C", folder, "ls-files", "-z", "--others", "--exclude-standard"]));
    return untracked.map((file) => `untracked ${folder}/${file}`);
  });
  return [...overlookedEdits(repo), ...inSubmodules];
}

export function nameHidden(changes: string[]): string {
  return nameFiles(changes.map((change) => change.slice(change.indexOf(" ") + 1)));
}

/** After an agent has run, what is hidden and is not the user's is the agent's. Saves that, and gives it. */
export function noteAgentsHiddenChanges(checkout: Checkout): string[] {
  const { hidden } = checkout.state.current;
  // The first release did not note which are the user's.
  if (!hidden) return [];
  const users = new Set(hidden.users);
  const agents = hiddenChanges(checkout, checkout.tree).filter((change) => !users.has(change));
  if (agents.length || hidden.agents.length) checkout.state.save({ hidden: { ...hidden, agents } });
  return agents;
}

/** Those that are still as an agent left them. */
export function agentsHiddenChanges(checkout: Checkout): string[] {
  const noted = new Set(checkout.state.current.hidden?.agents);
  return noted.size ? hiddenChanges(checkout, checkout.tree).filter((change) => noted.has(change)) : [];
}

/** What git overlooks now is the user's, and is held against no story, unless an agent left it. */
export function acceptHiddenChanges(checkout: Checkout): void {
  const { state, terminal } = checkout;
  const agents = agentsHiddenChanges(checkout);
  // Parking cannot take them, since the same file may hold a hidden edit of the user's.
  if (agents.length && !state.current.story) {
    refuse(
      `An agent left changes that git overlooks: ${nameHidden(agents)}`,
      "Undo or commit them, and run the loop again. To make git show one: git update-index --no-assume-unchanged FILE, or --no-skip-worktree.",
    );
  }
  const users = hiddenChanges(checkout, checkout.tree).filter((change) => !agents.includes(change));
  state.save({ hidden: { users, agents } });
  if (users.length)
    terminal.warn(`The checks see changes that git overlooks, and no commit holds: ${nameHidden(users)}`);
}

export function warnOfUnpushedSubmodules(context: Context, changes: Change[]): void {
  for (const folder of pointersIn(changes)) {
    if (!tryGit(context, ["-C", folder, "rev-list", "-1", "HEAD", "--not", "--remotes"]).out) continue;
    context.terminal.warn(`The submodule ${folder} is at a commit that only this clone has. Push it with the branch.`);
  }
}
