// What stands behind each story that has passed: from the journal, or in a fresh clone from the commits themselves.

import type { Prd } from "../backlog/types.ts";
import type { Finding, Proof } from "../proof/finding.ts";
import { readRanges } from "../proof/flags.ts";
import { criteriaDigest } from "../proof/passed-story.ts";
import type { Acceptance } from "../proof/review-trailers.ts";
import { testPaths } from "../proof/test-paths.ts";
import { commitsOfStories } from "../proof/trailers.ts";
import type { History } from "./history.ts";
import type { IterationEvent } from "./types.ts";

export interface Pass {
  commit: string | null;
  /** The commit before the story's work. */
  base: string | null;
  /** Null when there is no proof on record. */
  proof: Proof[] | null;
  /** Null when that is not known either, or the commits of a driver's pass are gone. */
  flags: Finding[] | null;
  review?: Acceptance;
}

/** The flags of a driver's passes, by commit, so that `status --watch` reads each diff once. */
export type FlagCache = Map<string, Finding[] | null>;

async function readDriversFlags(root: string, prd: Prd, events: IterationEvent[], cache: FlagCache): Promise<void> {
  const unread = events.filter(({ proof, commit = "" }) => !proof && !cache.has(commit));
  if (!unread.length) return;
  const ranges = unread.map(({ base, commit = "", checks }) => ({
    base,
    commit,
    commands: checks.map(({ command }) => command),
  }));
  const readings = await readRanges({ root }, ranges, testPaths(prd.loop?.testPaths));
  for (const range of ranges) cache.set(range.commit, readings.get(range)?.flags ?? null);
}

/** `revision` is where the backlog was read. */
export async function passesOf(
  root: string,
  prd: Prd,
  history: History,
  revision: string,
  cache: FlagCache = new Map(),
): Promise<Map<string, Pass>> {
  const passed = prd.userStories.filter(({ status }) => status === "passed");
  const events = passed
    .flatMap(({ id }) => history.stories[id]?.last ?? [])
    .filter(({ outcome }) => outcome === "passed");
  await readDriversFlags(root, prd, events, cache);
  const passes = new Map<string, Pass>();
  for (const { story, base, commit, checks, proof, flags = [], review } of events) {
    const evidence = proof
      ? { proof, flags, review }
      : { proof: checks.length ? ["checks" as const] : [], flags: cache.get(commit ?? "") ?? null };
    passes.set(story, { commit: commit ?? null, base, ...evidence });
  }

  const unrecorded = passed.filter(({ id }) => !passes.has(id));
  const commits = unrecorded.length ? await commitsOfStories({ root }, revision, unrecorded) : undefined;
  for (const story of unrecorded) {
    const found = commits?.get(story.id);
    // What was proven of other criteria is not shown for these.
    const proven = found?.criteria && found.criteria !== criteriaDigest(story) ? undefined : found;
    passes.set(story.id, {
      commit: found?.commit ?? null,
      base: found?.parent ?? null,
      proof: proven?.proof ?? null,
      flags: proven?.flags ?? null,
      review: proven?.review,
    });
  }
  return passes;
}
