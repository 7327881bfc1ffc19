// Finding a blocked story's parked work, as work that can be gone on with.
import { ensureIdentity, makeCommit, stageChanges, withScratchIndex } from "#core/commits.ts";
import type { Repo } from "#core/context.ts";
import { changedBetween, changesBetween, git, resolveCommit, splitLines, tryGit } from "#core/git.ts";
import { only, PRD } from "#core/paths.ts";
import { StandardStreams } from "#core/terminal.ts";
import { readHistory } from "../../helpers/journal/history.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import { UserError } from "../../helpers/user-error.ts";
import { refsInNotes } from "./notes.ts";
import { withOwnScratch } from "./open.ts";

/** The first release named the ref in the same commit that took the work off the branch. */
function firstReleaseRemoval(repo: Repo, revision: string, id: string, ref: string): string | undefined {
  const log = tryGit(repo, ["log", "--no-show-signature", "--format=%H %s", `-S${ref}`, revision, "--", PRD]).out;
  return splitLines(log)
    .find((line) => line.endsWith(` chore(ralph): ${id} blocked`))
    ?.split(" ")[0];
}

/** Its ref is the last of the story's commits, or one on top of those. This parks them all again as one. */
function repark(repo: Repo, id: string, ref: string, removal: string): string {
  // If the branch was rebased since, the two also differ in files that the story never touched.
  const touched = [removal, ref].flatMap((commit) => changedBetween(repo, `${commit}^`, commit));
  const files = new Set(only("work", touched));
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", removal]);
  stageChanges(
    scratch,
    changesBetween(repo, removal, ref).filter(({ file }) => files.has(file)),
  );
  ensureIdentity({ ...repo, terminal: new StandardStreams() });
  const commit = makeCommit(repo, removal, git(scratch, ["write-tree"]), `bring back the work of ${id}`);
  const newRef = `refs/ralph/parked/${id}-${commit.slice(0, 7)}`;
  git(repo, ["update-ref", newRef, commit]);
  return newRef;
}

/** A ref to one commit, whose parent is the work's base. `revision` has the backlog's history. */
export function findParkedWork(repo: Repo, prd: Prd, story: Story, revision: string): string | undefined {
  const { id, notes = "" } = story;
  // Only the journal names the ref of a story that was blocked in an editor while it was in hand.
  const journalled = readHistory(repo.root, prd).stories[id]?.last.parked;
  const ref = journalled && !notes.includes(journalled) ? journalled : refsInNotes(story).at(-1);
  if (!ref) return undefined;
  if (!resolveCommit(repo, ref)) {
    throw new UserError(
      `The work of ${id} was parked at ${ref}, which this clone lacks.\nIf the remote has it: git fetch origin ${ref}:${ref}\nOr start from nothing: plop-ralph retry ${id} --fresh`,
    );
  }
  const removal = firstReleaseRemoval(repo, revision, id, ref);
  return removal ? withOwnScratch(repo, (own) => repark(own, id, ref, removal)) : ref;
}
