// A landed story's commit carries its proof and its flags, so that they travel with a clone.

import wrapAnsi from "wrap-ansi";
import type { Story } from "../backlog/types.ts";
import { oneLine, shorten } from "../core/text.ts";
import type { GitPlace } from "../git/client.ts";
import { git } from "../git/client.ts";
import { FINDING_KINDS, type Finding, PROOFS, type Proof } from "./finding.ts";
import { criteriaDigest } from "./passed-story.ts";
import { type Acceptance, parseReviewTrailers, reviewTrailers } from "./review-trailers.ts";

export interface Stamp {
  proof: Proof[];
  flags: Finding[];
}

/** What one story's trailers say. */
export interface StoryStamp extends Stamp {
  story: string;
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

function parseStamp(trailers: string): StoryStamp | undefined {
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

/** A squashed commit's message holds the trailers of several stories, and `git merge --squash` indents them. */
export function stampsIn(message: string): StoryStamp[] {
  const blocks = message.replaceAll("\r\n", "\n").matchAll(/^( *)Ralph-Story: .*(\n\1(Ralph-(?!Story)| +\S).*)*/gm);
  return [...blocks].flatMap(([block, indent = ""]) => {
    const unindented = block.replace(new RegExp(`^${indent}`, "gm"), "");
    return parseStamp(unindented.replace(/\n +/g, " ")) ?? [];
  });
}
