// The work of a story that has been begun, by `run` or by a driver, when the user takes that story out of the loop.
import { setTimeout as sleep } from "node:timers/promises";
import { StateFile } from "#checkout/state.ts";
import { ensureIdentity } from "#core/commits.ts";
import type { Repo } from "#core/context.ts";
import { git, splitLines } from "#core/git.ts";
import { StandardStreams } from "#core/terminal.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import { Lanes } from "../run/lanes/index.ts";
import { saveAbandonedWork } from "../run/recovery.ts";
import { withLock } from "../run/session.ts";
import { runSettings } from "../run/settings.ts";
import { StoryStore } from "../run/stories.ts";
import { isRunLive, type Workplace } from "./open.ts";

export function isInHand(repo: Repo, prd: Prd, story: Story): boolean {
  return new StoryStore(repo, prd.branchName).get(story).open !== undefined && isRunLive(repo);
}

/** The driver's state, if it is about this story. */
export function driversStateOf(repo: Repo, prd: Prd, { id }: Story): StateFile | undefined {
  const state = new StateFile(repo.stateFolder);
  if (!state.load().open) state.useBranch(prd.branchName);
  return state.current.story?.id === id ? state : undefined;
}

/** A driver works on the branch and in the checkout, and only a loop can take its work off those. */
export function hasDriversWork(repo: Repo, prd: Prd, story: Story): boolean {
  const { story: begun, left } = driversStateOf(repo, prd, story)?.current ?? {};
  if (!begun) return false;
  const hasCommits = begun.commits ? begun.commits.length > 0 : left?.head !== begun.base;
  return hasCommits || Boolean(left?.work);
}

/** After a crash, a story's work may be only in its lane, where its agent may still be writing. */
export async function saveWorkOfDeadRun(repo: Repo, prd: Prd, story: Story): Promise<void> {
  if (!new StoryStore(repo, prd.branchName).get(story).open?.building || isRunLive(repo)) return;
  await withLock(repo, prd.branchName, new StandardStreams(), async (context) => {
    ensureIdentity(context);
    const lanes = new Lanes({ home: context, settings: () => runSettings(prd) });
    await saveAbandonedWork(context, lanes).finally(() => lanes.close());
  });
}

/** Gives the ref, if the store has any work of the story's. */
export function parkStoredWork(repo: Repo, store: StoryStore, story: Story): string | undefined {
  if (store.get(story).work?.draft) ensureIdentity({ ...repo, terminal: new StandardStreams() });
  return store.park(story);
}

function parkedRefs(repo: Repo, { id }: Story): string[] {
  return splitLines(git(repo, ["for-each-ref", "--format=%(refname)", `refs/ralph/parked/${id}-*`]));
}

/** Has `withdraw` block or remove the story, and gives the ref that then holds its work, if it has any. */
export async function withdrawAndPark(
  { repo, terminal }: Workplace,
  prd: Prd,
  story: Story,
  withdraw: () => Promise<void>,
): Promise<string | undefined> {
  const store = new StoryStore(repo, prd.branchName);
  await saveWorkOfDeadRun(repo, prd, story);
  const before = parkedRefs(repo, story);
  // A live run forgets the story as soon as it sees the change, so what is in store is parked first.
  const stored = store.get(story).open?.building ? undefined : parkStoredWork(repo, store, story);
  await withdraw();

  if (store.get(story).open?.building) {
    terminal.print(`Waiting for the run to end the agent of ${story.id}.`);
    while (store.get(story).open?.building && isRunLive(repo)) await sleep(100);
    await saveWorkOfDeadRun(repo, prd, story);
  }
  // A run that still has the story in hand is about to park it, under a name that may differ from ours.
  for (let tries = 0; !stored && tries < 50 && isInHand(repo, prd, story); tries++) await sleep(100);
  const latest = parkedRefs(repo, story).find((ref) => ref !== stored && !before.includes(ref));
  const ref = latest ?? stored ?? parkStoredWork(repo, store, story);
  // An open iteration stays on record, so that the next run gives it its line in the journal.
  if (!isRunLive(repo) && !store.get(story).open) store.forget(story);
  if (hasDriversWork(repo, prd, story))
    terminal.print(`The driver had begun ${story.id}. The next run takes that work off the branch, and parks it.`);
  return ref;
}
