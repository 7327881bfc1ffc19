// Taking the lock that makes a command the only writer of a loop's state.

import { existsSync } from "node:fs";
import { isatty } from "node:tty";
import type { Context, Repo } from "../../core/context.ts";
import { at, newRunId } from "../../core/context.ts";
import { makeFolder } from "../../core/files.ts";
import { endOrphans, Lock } from "../../core/lock.ts";
import { LOCK } from "../../core/paths.ts";
import { LINUX, listenForSignals } from "../../core/processes.ts";
import type { ProgressTerminal } from "../../core/terminal.ts";
import { refuse } from "../../core/user-error.ts";
import { otherWorktrees } from "../../git/checkout.ts";
import { branchOfRun, inspectLock } from "../../history/lock.ts";
import type { RunLock } from "../../history/types.ts";
import { Board } from "../output/board.ts";

/**
 * A hangup ends a command that is attached to the terminal, and not one that nohup has taken off it.
 * The nohup of macOS and the BSDs leaves the input as it is.
 */
function listenForEndSignals(): AbortSignal {
  const isAttached = (LINUX ? [0, 1, 2] : [1, 2]).some(isatty);
  return listenForSignals(isAttached ? [] : ["SIGHUP"]);
}

/** Holds .ralph/.lock, as a driver does, for as long as `act` takes. A dead owner's agents are ended first. */
export async function withLock<Value>(
  repo: Repo,
  branch: string,
  terminal: ProgressTerminal,
  act: (context: Context, board: Board) => Promise<Value>,
): Promise<Value> {
  const runId = newRunId();
  const lock = new Lock<RunLock>(repo, runId, { branch, lanes: [] });
  const board = new Board(lock);
  const interruption = listenForEndSignals();
  const context: Context = {
    ...repo,
    runId,
    branch,
    terminal,
    interruption,
    onChild: (child) => board.setChild("checkout", child),
  };
  makeFolder(at(repo, ".ralph"));
  const deadOwner = await lock.take(context);
  try {
    for (const agent of deadOwner?.children ?? []) await endOrphans({ ...(deadOwner as RunLock), agent });
    return await act(context, board);
  } finally {
    lock.release();
  }
}

/** The lock is a work tree's own, and a second run from another would build the same stories again. */
export function refuseRunElsewhere(repo: Repo, branch: string): void {
  for (const { root } of otherWorktrees(repo).filter((other) => existsSync(at(other, LOCK)))) {
    const lock = inspectLock(root);
    if (lock.state === "alive" && branchOfRun(lock) === branch)
      refuse(`A run is already working on ${branch}, from ${root}.`, "Use plop-ralph status and stop there.");
  }
}
