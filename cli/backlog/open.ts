// What every command on the backlog starts from.
import type { Repo, WorkTree } from "#core/context.ts";
import { makeFolder, remove } from "#core/files.ts";
import { findStory } from "#core/prd.ts";
import { branchOfRun, inspectLock } from "../../helpers/journal/lock.ts";
import { findStoryId } from "../../helpers/prd/story-id.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import { refuseIfDriverLocked } from "../../helpers/repo/locked.ts";
import { processTerminal } from "../../helpers/terminal/process-terminal.ts";
import { Interrupted, type Terminal } from "../../helpers/terminal/terminal.ts";
import { openScaffold } from "../state/scaffold.ts";

export interface Workplace {
  repo: Repo;
  terminal: Terminal;
}

export async function withBacklog(
  act: (place: Workplace) => Promise<void> | void,
  terminal = processTerminal(),
): Promise<void> {
  const repo = openScaffold();
  refuseIfDriverLocked(repo.root);
  try {
    await act({ repo, terminal });
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    terminal.printError("\nInterrupted. Nothing was written.");
    process.exitCode = 130;
  }
}

/** The core makes trees in one scratch index for each state folder, and a live run may be using the repo's. */
export function withOwnScratch<Value>(repo: Repo, act: (repo: Repo) => Value): Value {
  const stateFolder = `${repo.stateFolder}-${process.pid}`;
  makeFolder(stateFolder);
  try {
    return act({ ...repo, stateFolder });
  } finally {
    remove(stateFolder);
  }
}

export function isRunLive({ root }: WorkTree): boolean {
  const lock = inspectLock(root);
  return lock.state !== "dead" && branchOfRun(lock) !== undefined;
}

/** The story that the user means by `3` or `US-003`. */
export function storyNamed(prd: Prd, word: string): Story {
  return findStory(prd, findStoryId(word, prd.userStories)) as Story;
}

export function whatFollows(repo: Repo): string {
  return isRunLive(repo) ? "The run takes this in as it goes." : "Carry on with plop-ralph run, or with the driver.";
}
