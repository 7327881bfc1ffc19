// History that somebody has rewritten stays rewritten. It is known by the reflogs of the branch and of its remote twin.

import type { Context } from "../../core/context.ts";
import { splitLines } from "../../core/git-output.ts";
import { refuse } from "../../core/user-error.ts";
import { git, tryGit } from "../../git/client.ts";
import { resolveCommit } from "../../git/refs.ts";
import type { Origin } from "./origin.ts";

/** A clone writes no entry, so its tip is only the old value of the first one. */
async function earlierTips(context: Context, ref: string): Promise<string[]> {
  const tips = splitLines((await tryGit(context, ["rev-list", "--walk-reflogs", ref, "--"])).out);
  return [...tips, await resolveCommit(context, `${ref}@{${tips.length}}`)].filter(Boolean);
}

/** The newest commit that `other` has, and that `ref` had before it was moved to `tip`. */
async function droppedFrom(context: Context, ref: string, tip: string, other: string): Promise<string | undefined> {
  const commitsOutside = async (tips: string[]): Promise<string[]> =>
    splitLines(await git(context, ["rev-list", "--stdin"], [other, ...tips.map((one) => `^${one}`), ""].join("\n")));
  const onlyInOther = await commitsOutside([tip]);
  if (!onlyInOther.length) return undefined;
  const neverThere = new Set(await commitsOutside([tip, ...(await earlierTips(context, ref))]));
  return onlyInOther.find((commit) => !neverThere.has(commit));
}

export async function refuseRewrittenHistory(
  context: Context,
  origin: Origin,
  ours: string,
  theirs: string,
): Promise<void> {
  if (!theirs || theirs === ours) return;
  const { branch } = context;
  const [name, keepOurs] = [`${origin.name}/${branch}`, `git push --force-with-lease ${origin.name} ${branch}`];
  const droppedThere = await droppedFrom(context, origin.trackingRef, theirs, ours);
  const droppedHere = droppedThere ? undefined : await droppedFrom(context, `refs/heads/${branch}`, ours, theirs);
  if (!droppedThere && !droppedHere) return;
  const cause = droppedThere
    ? `The history of ${name} was rewritten: it no longer has ${droppedThere.slice(0, 7)}, which ${branch} here still has.`
    : `The history of ${branch} was rewritten: it no longer has ${droppedHere?.slice(0, 7)}, which ${name} still has.`;
  refuse(
    `${cause} The run will not bring that back.`,
    `To keep the remote's history, on ${branch}: git reset --keep ${name}\nTo keep the one here: ${keepOurs}\nThen run this again. The work of the open stories is kept.`,
  );
}
