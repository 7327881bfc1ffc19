// What every command on the backlog starts from.

import { findStoryId } from "../helpers/backlog/story-id.ts";
import type { Prd, Story } from "../helpers/backlog/types.ts";
import type { Repo } from "../helpers/core/context.ts";
import { findStory } from "../helpers/core/prd.ts";
import { openScaffold } from "../helpers/history/locate.ts";
import { inspectLock } from "../helpers/history/lock.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { isRunLive } from "../helpers/run/mailbox.ts";
import { refuseIfDriverLocked } from "../helpers/scaffold/locked.ts";
import { processTerminal } from "../helpers/terminal/process-terminal.ts";
import { Interrupted } from "../helpers/terminal/terminal.ts";

export async function withBacklog(
  act: (place: CommandContext) => Promise<void> | void,
  terminal = processTerminal(),
): Promise<void> {
  const repo = await openScaffold();
  refuseIfDriverLocked(repo.root);
  try {
    await act({ repo, terminal });
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    terminal.printError("\nInterrupted. Nothing was written.");
    process.exitCode = 130;
  }
}

/** The story that the user means by `3` or `US-003`. */
export function storyNamed(prd: Prd, word: string): Story {
  return findStory(prd, findStoryId(word, prd.userStories)) as Story;
}

export function whatFollows(repo: Repo): string {
  return isRunLive(repo) ? "The run takes this in as it goes." : "Carry on with: plop-ralph run";
}

/** Whether a live run has the story in a lane. */
export function isStoryRunning({ root }: Repo, { id }: Story): boolean {
  const found = inspectLock(root);
  return "lock" in found && found.state !== "dead" && (found.lock.lanes ?? []).some(({ story }) => story === id);
}
