// What a reviewer is given: all that the user said, the diff and the findings, and never the builder's account.
import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import type { Story } from "../../backlog/types.ts";
import { indented, oneLine } from "../../core/text.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { describeFinding } from "../../proof/finding.ts";
import { OVERRIDES_FOLDER } from "../../scaffold/prompt/customization.ts";
import { bundledTemplate, fillTemplate } from "../../scaffold/prompt/template.ts";
import { listOf } from "../../text/wording.ts";
import type { Controls } from "../controls.ts";
import { type Answers, objections } from "./review-form.ts";

export interface Diff {
  diff: string;
  /** git's summary of the diff. */
  stat: string;
  diffFile: string;
}

export interface Material extends Diff {
  /** Its notes are the user's alone. */
  story: Story;
  /** What the backlog as a whole is for. */
  purpose?: string;
  /** Markdown on the requirements that the story serves. */
  feature?: string;
  evidence: Evidence;
  verdictFile: string;
  /** The changed files that are as they were before the story, since an agent obeys them. */
  restored?: string[];
  /** The review that sent the story back, and what has changed since. */
  earlier?: { answers: Answers; since: Diff };
  /** What was wrong with the form the last time. */
  problem?: string;
}

const NO_CHANGE =
  "There is none. The builder says that the code already does what the story asks. Judge that against the files as they are.";

const AFTER_GIT =
  "Git did what it could of this, and left markers where it could not. That is the commit before the one that is checked out. The change below is only what the agent then did, and it needs no new test.";

const LONGEST_PASTED_DIFF = 40_000;
const LONGEST_PASTED_UPDATE = 20_000;

/** Longer than any run of backticks in the text, so that nothing in it can close the block. */
function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function paragraphs(...texts: (string | false | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

function describeStory({ story, purpose, feature }: Material): string {
  const { id, title, description, acceptanceCriteria, checks = [], notes, source } = story;
  return paragraphs(
    `## ${id}: ${title}`,
    description !== title && description,
    `Acceptance criteria:\n${acceptanceCriteria.map((criterion) => `- ${criterion}`).join("\n")}`,
    checks.length > 0 && `These commands of its own pass:\n${indented(checks, Infinity)}`,
    notes && `The user's notes on it. They say what the story means, and a later one overrides an earlier:\n${notes}`,
    source && !source.startsWith("standard input") && `It comes from ${source}, which may hold constraints.`,
    purpose && `It is one story of this: ${purpose}`,
    feature,
  );
}

function describeEvidence({ findings, brokenOutput }: Evidence): string {
  const list = findings.map((finding) => `- ${finding.kind}: ${describeFinding(finding)}`).join("\n");
  return brokenOutput ? `${list}\n\nThe earlier tests printed:\n\n${fenced(brokenOutput)}` : list;
}

function showDiff({ diff, stat, diffFile }: Diff, mostBytes: number): string {
  if (Buffer.byteLength(diff) <= mostBytes) return fenced(diff, "diff");
  return `It is too long to show here. Read it in \`${diffFile}\`. It changes:\n\n${fenced(stat)}`;
}

function describeChange(material: Material): string {
  const { story, stat, restored = [] } = material;
  const lead = isMergeOrRevert(story) && AFTER_GIT;
  if (!stat) return paragraphs(lead, NO_CHANGE);
  return paragraphs(
    lead,
    showDiff(material, LONGEST_PASTED_DIFF),
    restored.length > 0 &&
      `Agents load ${listOf(restored)}, so the checkout has the earlier text. Only the diff shows the story's.`,
  );
}

function describeEarlierReview({ answers, since }: NonNullable<Material["earlier"]>): string {
  const reasons = objections(answers).map((reason) => `- ${oneLine(reason)}`);
  return paragraphs(
    "A review has sent this story back, for these reasons alone:",
    reasons.join("\n"),
    since.stat
      ? `Its files have changed since, perhaps through other stories too:\n\n${showDiff(since, LONGEST_PASTED_UPDATE)}`
      : "Nothing has changed since.",
    "See whether those reasons still hold, and whether what changed broke anything. The rest was accepted. To object to a criterion that has a `failingInput` in the form, give there an input that you saw fail.",
  );
}

export function reviewPrompt(
  { rules, reviewTemplate }: Pick<Controls, "rules" | "reviewTemplate">,
  material: Material,
): string {
  const values = {
    STORY: describeStory(material),
    RULES: rules.trim(),
    FINDINGS: describeEvidence(material.evidence),
    DIFF: describeChange(material),
    EARLIER_REVIEW: material.earlier ? describeEarlierReview(material.earlier) : "",
    VERDICT_FILE: material.verdictFile,
    PROBLEM: material.problem ?? "",
  };
  const source = reviewTemplate ?? bundledTemplate("review.md.hbs");
  const { text, used } = fillTemplate(source, `${OVERRIDES_FOLDER}/review.md.hbs`, values);
  // The form of a second review asks for what only this explains.
  return values.EARLIER_REVIEW && !used.includes("EARLIER_REVIEW") ? `${text}\n${values.EARLIER_REVIEW}\n` : text;
}

/** Finds a fault in the user's own template now, and not after a build. */
export function tryReviewTemplate(controls: Controls): void {
  const [story] = controls.prd.userStories;
  if (!controls.reviewTemplate || !story) return;
  reviewPrompt(controls, {
    story,
    evidence: { findings: [], wasRed: false },
    diff: "",
    stat: "",
    diffFile: "",
    verdictFile: "",
  });
}
