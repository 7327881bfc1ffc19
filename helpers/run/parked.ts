// Finding a blocked story's parked work, as work that a run can go on with.

import { refsInNotes } from "../backlog/notes.ts";
import type { Prd, Story } from "../backlog/types.ts";
import type { Repo } from "../core/context.ts";
import { UserError } from "../core/user-error.ts";
import { resolveCommit, updateRefs } from "../git/refs.ts";
import { readHistory } from "../history/history.ts";
import { migrateParkedWork } from "../migrations/parked-work.ts";
import type { ParkedWork, Work } from "./work.ts";
import { committedRef, parkingOf } from "./work.ts";

/** Nothing unless a run on this machine parked it, since only then is it known what the agent committed. */
export async function workParkedAt(repo: Repo, ref: string): Promise<Work | undefined> {
  const [base, whole, commit] = await Promise.all(
    [`${ref}^`, ref, committedRef(ref)].map((name) => resolveCommit(repo, name)),
  );
  return base && commit ? { base, commit, draft: whole === commit ? undefined : whole } : undefined;
}

/** `revision` has the backlog's history. */
export async function findParkedWork(
  repo: Repo,
  prd: Prd,
  story: Story,
  revision: string,
): Promise<ParkedWork | undefined> {
  const { id, notes = "" } = story;
  // Only the journal names the ref of a story that was blocked in an editor while it was running.
  const journalled = readHistory(repo.root, prd).stories[id]?.last.parked;
  const named = journalled && !notes.includes(journalled) ? journalled : refsInNotes(story).at(-1);
  if (!named) return undefined;
  const parked = await resolveCommit(repo, named);
  if (!parked) {
    throw new UserError(
      `The work of ${id} was parked at ${named}, which this clone lacks.`,
      `If the remote has it: git fetch origin ${named}:${named}\nOr start from nothing: plop-ralph retry ${id} --fresh`,
    );
  }

  const known = await workParkedAt(repo, named);
  if (known) return { ref: named, work: known };

  const commit = (await migrateParkedWork(repo, revision, id, named)) ?? parked;
  const work = { base: await resolveCommit(repo, `${commit}^`), commit };
  const ref = commit === parked ? named : (parkingOf(id, work)?.ref ?? named);
  if (ref !== named) await updateRefs(repo, [[ref, commit]]);
  return { ref, work };
}
