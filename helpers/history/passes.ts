// What stands behind each story that has passed. The branch is the truth, and the journal adds what commits do not say.

import type { Prd, Story } from "../backlog/types.ts";
import { commitsOn } from "../git/refs.ts";
import type { Finding, Proof } from "../proof/finding.ts";
import { readRanges } from "../proof/flags.ts";
import { criteriaDigest } from "../proof/passed-story.ts";
import type { Acceptance } from "../proof/review-trailers.ts";
import type { StoryCommit } from "../proof/story-commits.ts";
import { commitsOfStories, commitsThatPassed } from "../proof/story-commits.ts";
import { testPaths } from "../proof/test-paths.ts";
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

type Evidence = Omit<Pass, "commit" | "base">;

const NO_EVIDENCE: Evidence = { proof: null, flags: null };

function evidenceInJournal(
  { commit = "", checks, proof, flags = [], review }: IterationEvent,
  cache: FlagCache,
): Evidence {
  return proof
    ? { proof, flags, review }
    : { proof: checks.length ? ["checks"] : [], flags: cache.get(commit) ?? null };
}

function evidenceInTrailers({ proof, flags = [], review }: StoryCommit): Evidence | undefined {
  return proof && { proof, flags, review };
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
  if (!passed.length) return new Map();
  const events = passed
    .flatMap(({ id }) => history.stories[id]?.last ?? [])
    .filter(({ outcome }) => outcome === "passed");
  const [named, stillThere] = await Promise.all([
    commitsOfStories({ root }, revision, passed),
    commitsOn(
      { root },
      revision,
      events.flatMap(({ commit }) => commit ?? []),
    ),
    readDriversFlags(root, prd, events, cache),
  ]);
  const lost = events.filter(({ story, commit = "" }) => !stillThere.has(commit) && !named.has(story));
  const squashed = await commitsThatPassed(
    { root },
    revision,
    lost.map(({ story }) => story),
  );

  const passOf = (story: Story): Pass => {
    const event = events.find((one) => one.story === story.id);
    const inJournal = event && evidenceInJournal(event, cache);
    const found = named.get(story.id) ?? squashed.get(story.id);
    const isJournalCurrent = event?.commit !== undefined && stillThere.has(event.commit);
    const { commit = null, parent: base = null } = isJournalCurrent ? { ...event, parent: event.base } : (found ?? {});
    const evidence = isJournalCurrent ? inJournal : ((found && evidenceInTrailers(found)) ?? inJournal);
    // What was proven of other criteria is not shown for these.
    const isOutdated = found?.commit === commit && found.criteria && found.criteria !== criteriaDigest(story);
    return { commit, base, ...((!isOutdated && evidence) || NO_EVIDENCE) };
  };
  return new Map(passed.map((story) => [story.id, passOf(story)]));
}
