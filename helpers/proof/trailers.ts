// A landed story's commit carries its proof and its flags, so that they travel with a clone.
import { oneLine, shorten } from "#core/text.ts";
import { askGit } from "../repo/ask-git.ts";
import { FINDING_KINDS, type Finding, PROOFS, type Proof } from "./finding.ts";

export interface Stamp {
  story: string;
  proof: Proof[];
  flags: Finding[];
}

export interface StoryCommit extends Partial<Stamp> {
  story: string;
  commit: string;
  parent?: string;
}

const TRAILER = /^[\w-]+: /;
const MOST_FLAGS = 20;
/** commitlint's stock limit for a line of the footer. */
const LINE_WIDTH = 100;

function formatFlag({ kind, file, detail }: Finding): string {
  return shorten(oneLine(`Ralph-Flag: ${kind}${file && ` in ${file}`}: ${detail}`), LINE_WIDTH);
}

/** Any trailer of ours that the agent wrote itself is dropped. */
export function withTrailers(message: string, { story, proof, flags }: Stamp): string {
  const [subject = "", ...rest] = message.trim().split("\n");
  const text = [subject, ...rest.filter((line) => !/^\s*Ralph-\w+\s*:/i.test(line))].join("\n").trimEnd();
  const [, ...paragraphs] = text.split(/\n{2,}/);
  const endsInTrailers = paragraphs
    .at(-1)
    ?.split("\n")
    .every((line) => TRAILER.test(line));
  const trailers = [
    `Ralph-Story: ${story}`,
    `Ralph-Proof: ${proof.join(", ")}`,
    ...flags.slice(0, MOST_FLAGS).map(formatFlag),
  ];
  return `${text}${endsInTrailers ? "\n" : "\n\n"}${trailers.join("\n")}\n`;
}

function parseStamp(trailers: string): Stamp | undefined {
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
function sinceThisBacklogBegan(root: string, revision: string): string {
  const first = askGit(root, [
    "log",
    "-1",
    "--no-show-signature",
    "--format=%H",
    '-G^\\s*"branchName"',
    revision,
    "--",
    "prd.json",
  ])
    ?.toString()
    .trim();
  return first ? `${first}..${revision}` : revision;
}

/** The latest commit of each story in the history of `revision`. A driver's has no stamp, and is known by its subject. */
export function commitsOfStories(root: string, revision: string): Map<string, StoryCommit> {
  const format = "--format=%H%n%P%n%s%n%(trailers:unfold)";
  const log = askGit(root, [
    "log",
    "-z",
    "--no-show-signature",
    "--grep=US-[0-9]",
    format,
    sinceThisBacklogBegan(root, revision),
    "--",
  ]);
  const found = new Map<string, StoryCommit>();
  for (const entry of (log?.toString() ?? "").split("\0")) {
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
