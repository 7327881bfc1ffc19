// What a reviewer is given: the story, the diff, the findings and the project's rules, and never the builder's account.
import type { Story } from "../../backlog/types.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { describeFinding } from "../../proof/finding.ts";
import { OVERRIDES_FOLDER } from "../../scaffold/prompt/customization.ts";
import { bundledTemplate, fillTemplate } from "../../scaffold/prompt/template.ts";
import type { Controls } from "../controls.ts";

export interface Material {
  story: Story;
  evidence: Evidence;
  diff: string;
  /** git's summary of the diff. */
  stat: string;
  diffFile: string;
  verdictFile: string;
  /** What was wrong with the form the last time. */
  problem?: string;
}

const NO_CHANGE =
  "There is none. The builder says that the code already does what the story asks. Judge that against the files as they are.";

const LONGEST_PASTED_DIFF = 40_000;

/** Longer than any run of backticks in the text, so that nothing in it can close the block. */
function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function describeStory({ id, title, description, acceptanceCriteria }: Story): string {
  const criteria = acceptanceCriteria.map((criterion) => `- ${criterion}`).join("\n");
  return [`## ${id}: ${title}`, description === title ? "" : description, `Acceptance criteria:\n${criteria}`]
    .filter(Boolean)
    .join("\n\n");
}

function describeEvidence({ findings, brokenOutput }: Evidence): string {
  const list = findings.map((finding) => `- ${finding.kind}: ${describeFinding(finding)}`).join("\n");
  return brokenOutput ? `${list}\n\nThe earlier tests printed:\n\n${fenced(brokenOutput)}` : list;
}

export function reviewPrompt(
  { rules, reviewTemplate }: Pick<Controls, "rules" | "reviewTemplate">,
  material: Material,
): string {
  const { diff, stat, diffFile } = material;
  const isShort = Buffer.byteLength(diff) <= LONGEST_PASTED_DIFF;
  const values = {
    STORY: describeStory(material.story),
    RULES: rules.trim(),
    FINDINGS: describeEvidence(material.evidence),
    DIFF: !stat
      ? NO_CHANGE
      : isShort
        ? fenced(diff, "diff")
        : `It is too long to show here. Read it in \`${diffFile}\`. It changes:\n\n${fenced(stat)}`,
    VERDICT_FILE: material.verdictFile,
    PROBLEM: material.problem ?? "",
  };
  return fillTemplate(reviewTemplate ?? bundledTemplate("review.md.hbs"), `${OVERRIDES_FOLDER}/review.md.hbs`, values)
    .text;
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
