// The user's checkout, in which a driver works, and what one run knows of it.

import fs from "node:fs";
import { exclude } from "../../../../helpers/core/clutter.ts";
import type { Identity } from "../../../../helpers/core/context.ts";
import { at, type Context } from "../../../../helpers/core/context.ts";
import type { Tally } from "../../../../helpers/core/decide.ts";
import type { StateFile } from "../../../../helpers/core/driver-state.ts";
import type { Usage } from "../../../../helpers/core/events.ts";
import type { Tree } from "../../../../helpers/core/git-output.ts";
import type { Lock } from "../../../../helpers/core/lock.ts";
import type { CheckResult } from "../../../../helpers/core/verdict.ts";
import type { Backlog } from "../core/backlog.ts";
import { readTree } from "../core/git.ts";
import type { SnapshotFolder } from "./guard.ts";

export interface Checkout extends Context {
  lock: Lock;
  backlog: Backlog;
  state: StateFile;
  snapshot: SnapshotFolder;
  identity: Identity;
  /** From the command line. It overrides each story's. */
  model?: string;
  began: number;
  tally: Tally;
  /** How many times this run has started the agent. */
  agentRuns: number;
  /** As of the last look. */
  tree: Tree;
  /** A check of the project's that failed before the current story could have broken it. */
  redCheck?: CheckResult;
  /** For the journal, which also gets an iteration that ends unjudged. */
  iteration?: { began: number; usage?: Usage };
}

function isWorktree(checkout: Checkout, folder: string): boolean {
  const gitFile = at(checkout, `${folder}.git`);
  return folder.endsWith("/") && fs.existsSync(gitFile) && fs.statSync(gitFile).isFile();
}

/** Reads the tree afresh. A worktree that an agent made inside it is no work. */
export function lookAtTree(checkout: Checkout): Tree {
  const tree = readTree(checkout);
  const worktrees = tree.untracked.filter((file) => isWorktree(checkout, file));
  exclude(checkout, worktrees, "another worktree");
  checkout.tree = worktrees.length ? readTree(checkout) : tree;
  return checkout.tree;
}
