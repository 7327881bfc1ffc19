// Version 1 of a story's file had no `version`, and optional fields in place of a stage.
// biome-ignore-all lint/style/noRestrictedImports: it imports only the types that it migrates to

import type { Story } from "../backlog/types.ts";
import type { Repo } from "../core/context.ts";
import type { Usage } from "../core/events.ts";
import { fileList } from "../core/journal.ts";
import type { CheckResult } from "../core/verdict.ts";
import { authorshipOf, commitAs } from "../git/commits.ts";
import { changedBetween, resolveCommit } from "../git/refs.ts";
import type { Review } from "../history/types.ts";
import type { Finding } from "../proof/finding.ts";
import type { Stamp } from "../proof/trailers.ts";
import type { Iteration } from "../run/iteration.ts";
import type { Candidate } from "../run/proven.ts";
import type { Stage, StoryState } from "../run/story.ts";
import type { Work } from "../run/work.ts";

interface Version1 {
  story: Story;
  attempts: number;
  feedback?: string;
  notes?: string;
  explained?: boolean;
  conflicted?: string[];
  conflicts?: number;
  after?: string[];
  reopened?: true;
  /** Its `draft` is a commit on top of `commit`. */
  work?: Work;
  open?: Pick<Iteration, "run" | "lane" | "attempt" | "log"> & {
    agent?: string;
    usage?: Usage;
    reviewUsage?: Usage;
    building?: string;
  };
  claimed?: true;
  assessment?: Stamp & { findings: Finding[]; review?: Review };
  candidate?: { commit: string; tip: string; message: string; checks: CheckResult[] };
}

async function migrateWork(repo: Repo, { base, commit, draft }: Work, conflicted?: string[]): Promise<Work> {
  const work = { base, commit, draft, conflicted, files: fileList(await changedBetween(repo, base, draft ?? commit)) };
  if (!draft || commit === base) return work;
  // The committer is the author too, so that reading the file twice gives the same commit, even with no identity.
  const { message, env } = await authorshipOf(repo, commit);
  const asCommitter = Object.entries(env).map(([name, value]) => [name.replace("AUTHOR", "COMMITTER"), value]);
  const authorship = { message, env: { ...env, ...Object.fromEntries(asCommitter) } };
  return { ...work, draft: await commitAs(repo, base, `${draft}^{tree}`, authorship) };
}

/** Nothing kept a candidate from `git gc`, so it may be gone. The checks then run again. */
async function migrateCandidate(repo: Repo, { candidate, assessment }: Version1): Promise<Candidate | undefined> {
  if (!candidate || !assessment || !(await resolveCommit(repo, candidate.commit))) return undefined;
  const { tip: parent, commit, checks, message } = candidate;
  const { proof, flags } = assessment;
  const hasTheseTrailers =
    message.includes(`Ralph-Proof: ${proof.join(", ")}\n`) && message.includes("Ralph-Flag:") === flags.length > 0;
  return hasTheseTrailers ? { parent, commit, checks, stamp: { proof, flags } } : undefined;
}

async function migrateStage(repo: Repo, old: Version1): Promise<Stage> {
  const { open, claimed, assessment } = old;
  const work = old.work && (await migrateWork(repo, old.work, old.conflicted));
  if (open?.building) return { name: "building", work, tip: open.building };
  if (!claimed || !work) return { name: "ready", work };
  if (!assessment) return { name: "built", work };

  const evidence = { findings: assessment.findings, wasRed: assessment.proof.includes("red-before-green") };
  const candidate = await migrateCandidate(repo, old);
  const proven = { work, evidence, candidate, review: assessment.review };
  if (!candidate) return assessment.review ? { name: "proven", ...proven } : { name: "built", work };
  if (open)
    return { name: "queued", ...proven, joined: 0, trial: { parent: candidate.parent, result: "green", candidate } };
  const isLeftUnderRef = (await resolveCommit(repo, `refs/ralph/proven/${old.story.id}`)) === candidate.commit;
  return { name: "proven", ...proven, ...(isLeftUnderRef && { isLeftUnderRef }) };
}

function migrateIteration({ open, work, assessment }: Version1): Iteration | undefined {
  if (!open) return undefined;
  const { run, lane, attempt, log, agent, usage, reviewUsage } = open;
  const blank = { agent: "", seconds: 0, criteria: [], findings: [] };
  const review = (assessment?.review || reviewUsage) && { ...blank, ...assessment?.review, usage: reviewUsage };
  const facts = { agent, usage, review, base: work?.base ?? open.building };
  return { run, lane, attempt, log, began: 0, review: "always", earlier: [], facts };
}

/** Gives nothing if the file is not whole. */
export async function migrateStoryFile(repo: Repo, stored: object): Promise<StoryState | undefined> {
  const old = stored as Version1;
  const { story, attempts, feedback, notes, explained, conflicts, after, reopened } = old;
  try {
    const past = { attempts, feedback, notes, explained, conflicts, after, reopened };
    return { story, stage: await migrateStage(repo, old), past, iteration: migrateIteration(old) };
  } catch {
    return undefined;
  }
}
