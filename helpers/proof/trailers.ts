// A landed story's commit carries its proof and its flags, so that they travel with a clone.

import wrapAnsi from "wrap-ansi";
import type { Story } from "../backlog/types.ts";
import { PRD } from "../core/paths.ts";
import { oneLine, shorten } from "../core/text.ts";
import type { GitPlace } from "../git/client.ts";
import { git, tryGit } from "../git/client.ts";
import { COMMITTER, isAgentsCommitter } from "./agents-commits.ts";
import { FINDING_KINDS, type Finding, PROOFS, type Proof } from "./finding.ts";
import { criteriaDigest, storyAtEach } from "./passed-story.ts";
import { type Acceptance, parseReviewTrailers, reviewTrailers } from "./review-trailers.ts";

export interface Stamp {
  proof: Proof[];
  flags: Finding[];
}

export interface StoryCommit extends Partial<Stamp> {
  story: string;
  commit: string;
  parent?: string;
  /** The digest of the criteria that were proven. An earlier release recorded none. */
  criteria?: string;
  review?: Acceptance;
}

const MOST_FLAGS = 20;
/** commitlint's stock limit for a line of the footer. */
const LINE_WIDTH = 100;

function formatFlag({ kind, file, detail }: Finding): string {
  return shorten(oneLine(`Ralph-Flag: ${kind}${file && ` in ${file}`}: ${detail}`), LINE_WIDTH);
}

/** Git joins an indented line to the trailer above it. */
function folded(trailer: string): string {
  return wrapAnsi(trailer, LINE_WIDTH - 1, { hard: true }).replaceAll("\n", "\n ");
}

/** Any trailer of ours that the agent wrote itself is dropped. */
export async function withTrailers(
  place: GitPlace,
  message: string,
  story: Story,
  { proof, flags }: Stamp,
  review?: Acceptance,
): Promise<string> {
  const text = message
    .trim()
    .replace(/\n[ \t]*Ralph-\w+[ \t]*:.*(\n[ \t]+\S.*)*/gi, "")
    .trimEnd();
  const trailers = [
    `Ralph-Story: ${story.id}`,
    `Ralph-Proof: ${proof.join(", ")}`,
    `Ralph-Criteria: ${criteriaDigest(story)}`,
    ...flags.slice(0, MOST_FLAGS).map(formatFlag),
    ...(review ? reviewTrailers(review).map(folded) : []),
  ];
  // These override the user's trailer settings, which could otherwise drop or move ours.
  const placement = ["--no-divider", "--where=end", "--if-exists=add", "--if-missing=add"];
  const args = ["interpret-trailers", ...placement, ...trailers.map((trailer) => `--trailer=${trailer}`)];
  return `${await git(place, ["-c", "trailer.separators=:", ...args], `${text}\n`)}\n`;
}

function parseStamp(trailers: string): Omit<StoryCommit, "commit"> | undefined {
  const story = /^Ralph-Story: (US-\d+)$/m.exec(trailers)?.[1];
  if (!story) return undefined;
  const proven = /^Ralph-Proof: (.*)$/m.exec(trailers)?.[1]?.split(", ") ?? [];
  const flags = [...trailers.matchAll(/^Ralph-Flag: ([a-z-]+)(?: in (.+?))?(?:: (.*))?$/gm)].flatMap(
    ([, name, file = "", detail = ""]) => {
      const kind = FINDING_KINDS.find((known) => known === name);
      return kind ? [{ kind, file, detail }] : [];
    },
  );
  const criteria = /^Ralph-Criteria: (\w+)$/m.exec(trailers)?.[1];
  const proof = PROOFS.filter((one) => proven.includes(one));
  return { story, proof, flags, criteria, review: parseReviewTrailers(trailers) };
}

/** Every backlog starts at US-001, and names a branch of its own. */
export async function firstCommitOfBacklog(place: GitPlace, revision: string): Promise<string> {
  const search = ["log", "-1", "--no-show-signature", "--format=%H", '-G^\\s*"branchName"', revision, "--", PRD];
  return (await tryGit(place, search)).out;
}

/** An agent under a driver commits by itself, and may copy the trailers that it sees. They then fit another story. */
async function isWrittenByRun(
  place: GitPlace,
  { story: id, commit, criteria }: StoryCommit,
  committer: string,
  stories: Story[],
): Promise<boolean> {
  if (isAgentsCommitter(committer)) return false;
  const fits = (story: Story | undefined): boolean =>
    Array.isArray(story?.acceptanceCriteria) && criteriaDigest(story) === criteria;
  if (!criteria || fits(stories.find((story) => story.id === id))) return true;
  return fits((await storyAtEach(place, id, [commit])).get(commit));
}

/** The latest commit of each of these stories in the history of `revision`. A driver's has no stamp, and is known by its subject. */
export async function commitsOfStories(
  place: GitPlace,
  revision: string,
  stories: Story[],
): Promise<Map<string, StoryCommit>> {
  const format = `--format=%H%n%P%n${COMMITTER}%n%s%n%(trailers:unfold)`;
  const first = await firstCommitOfBacklog(place, revision);
  const range = first ? `${first}..${revision}` : revision;
  const log = await tryGit(place, ["log", "-z", "--no-show-signature", "--grep=US-[0-9]", format, range, "--"]);
  const wanted = new Set(stories.map(({ id }) => id));
  const found = new Map<string, StoryCommit>();
  for (const entry of log.out.split("\0")) {
    const [commit = "", parents = "", committer = "", subject = "", ...trailers] = entry.split("\n");
    const position = { commit, parent: parents.split(" ")[0] || undefined };
    const stamp = parseStamp(trailers.join("\n"));
    const stamped = stamp && wanted.has(stamp.story) && { ...position, ...stamp };
    if (stamped && (await isWrittenByRun(place, stamped, committer, stories))) {
      // A person's later commit that names a story does not hide the one that was proven.
      if (!found.get(stamped.story)?.proof) found.set(stamped.story, stamped);
      continue;
    }
    const [, atStart, atEnd] = /^\S+: (US-\d+) - |\((US-\d+)\)$/.exec(subject) ?? [];
    const story = atStart ?? atEnd;
    if (story && wanted.has(story) && !found.has(story)) found.set(story, { story, ...position });
  }
  return found;
}
