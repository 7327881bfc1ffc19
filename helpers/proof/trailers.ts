// A landed story's commit carries its proof and its flags, so that they travel with a clone.

import { PRD } from "../core/paths.ts";
import { oneLine, shorten } from "../core/text.ts";
import type { GitPlace } from "../git/client.ts";
import { git, tryGit } from "../git/client.ts";
import { FINDING_KINDS, type Finding, PROOFS, type Proof } from "./finding.ts";

export interface Stamp {
  proof: Proof[];
  flags: Finding[];
}

export interface StoryCommit extends Partial<Stamp> {
  story: string;
  commit: string;
  parent?: string;
}

const MOST_FLAGS = 20;
/** commitlint's stock limit for a line of the footer. */
const LINE_WIDTH = 100;

function formatFlag({ kind, file, detail }: Finding): string {
  return shorten(oneLine(`Ralph-Flag: ${kind}${file && ` in ${file}`}: ${detail}`), LINE_WIDTH);
}

/** Any trailer of ours that the agent wrote itself is dropped. */
export async function withTrailers(
  place: GitPlace,
  message: string,
  story: string,
  { proof, flags }: Stamp,
): Promise<string> {
  const [subject = "", ...rest] = message.trim().split("\n");
  const text = [subject, ...rest.filter((line) => !/^\s*Ralph-\w+\s*:/i.test(line))].join("\n").trimEnd();
  const trailers = [
    `Ralph-Story: ${story}`,
    `Ralph-Proof: ${proof.join(", ")}`,
    ...flags.slice(0, MOST_FLAGS).map(formatFlag),
  ];
  // These override the user's trailer settings, which could otherwise drop or move ours.
  const placement = ["--no-divider", "--where=end", "--if-exists=add", "--if-missing=add"];
  const args = ["interpret-trailers", ...placement, ...trailers.map((trailer) => `--trailer=${trailer}`)];
  return `${await git(place, ["-c", "trailer.separators=:", ...args], `${text}\n`)}\n`;
}

function parseStamp(trailers: string): (Stamp & { story: string }) | undefined {
  const story = /^Ralph-Story: (US-\d+)$/m.exec(trailers)?.[1];
  if (!story) return undefined;
  const proven = /^Ralph-Proof: (.*)$/m.exec(trailers)?.[1]?.split(", ") ?? [];
  const flags = [...trailers.matchAll(/^Ralph-Flag: ([a-z-]+)(?: in (.+?))?(?:: (.*))?$/gm)].flatMap(
    ([, name, file = "", detail = ""]) => {
      const kind = FINDING_KINDS.find((known) => known === name);
      return kind ? [{ kind, file, detail }] : [];
    },
  );
  return { story, proof: PROOFS.filter((proof) => proven.includes(proof)), flags };
}

/** Every backlog starts at US-001, and names a branch of its own. */
export async function firstCommitOfBacklog(place: GitPlace, revision: string): Promise<string> {
  const search = ["log", "-1", "--no-show-signature", "--format=%H", '-G^\\s*"branchName"', revision, "--", PRD];
  return (await tryGit(place, search)).out;
}

/** The latest commit of each story in the history of `revision`. A driver's has no stamp, and is known by its subject. */
export async function commitsOfStories(place: GitPlace, revision: string): Promise<Map<string, StoryCommit>> {
  const format = "--format=%H%n%P%n%s%n%(trailers:unfold)";
  const first = await firstCommitOfBacklog(place, revision);
  const range = first ? `${first}..${revision}` : revision;
  const log = await tryGit(place, ["log", "-z", "--no-show-signature", "--grep=US-[0-9]", format, range, "--"]);
  const found = new Map<string, StoryCommit>();
  for (const entry of log.out.split("\0")) {
    const [commit = "", parents = "", subject = "", ...trailers] = entry.split("\n");
    const stamp = parseStamp(trailers.join("\n"));
    const [, atStart, atEnd] = /^\S+: (US-\d+) - |\((US-\d+)\)$/.exec(subject) ?? [];
    const story = stamp?.story ?? atStart ?? atEnd;
    // A person's later commit that names a story does not hide the one that was proven.
    const isBetter = story && (!found.has(story) || (stamp && !found.get(story)?.proof));
    if (isBetter) found.set(story, { story, commit, parent: parents.split(" ")[0] || undefined, ...stamp });
  }
  return found;
}
