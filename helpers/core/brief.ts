// .ralph/runs/brief.md: all that the agent needs, in one read, at a size that does not grow with the backlog.
import { PATTERNS_HEADING, PROGRESS } from "./paths.ts";
import { findStory, settingsOf } from "./prd.ts";
import { indented, indentedText, oneLine, shorten } from "./text.ts";
import type { Prd, Story } from "./types.ts";
import { type CheckResult, describeFailure } from "./verdict.ts";

export interface Briefing {
  prd: Prd;
  story: Story;
  attempt: number;
  /** The driver's command, which `mark` follows. */
  driver: string;
  /** Why the last attempt failed. */
  feedback?: string;
  uncommitted: string[];
  /** A check that failed before this attempt began. */
  redCheck?: CheckResult;
  /** The texts of progress.txt and rules.md. */
  progress: string;
  rules: string;
}

/** What follows the patterns: a heading, a rule, or a note that starts with a story's id. */
export const END_OF_PATTERNS = /^(#|---|[^A-Za-z]*US-[0-9])/;
/** The source of a story that was piped in, which names no document to read. */
const PIPED_SOURCE = /^standard input(#|$)/;
const PATTERNS_BYTES = 800;
const PROGRESS_BYTES = 500;
const RED_CHECK_BYTES = 400;
const MOST_DEPENDENCIES = 10;

/** As many of the first lines as fit. */
function firstLines(lines: string[], bytes: number): string[] {
  const taken: string[] = [];
  let room = bytes;
  for (const line of lines) {
    room -= Buffer.byteLength(shorten(line)) + 1;
    if (room < 0) break;
    taken.push(shorten(line));
  }
  return taken;
}

function lastLines(lines: string[], bytes: number): string[] {
  return firstLines([...lines].reverse(), bytes).reverse();
}

function progressSections(progress: string): string[] {
  const lines = progress.split("\n").filter((line) => line.trim());
  const start = lines.findIndex((line) => line.trim() === PATTERNS_HEADING) + 1;
  const below = lines.slice(start);
  const end = start ? below.findIndex((line) => END_OF_PATTERNS.test(line)) : 0;
  const allPatterns = end < 0 ? below : below.slice(0, end);
  const patterns = firstLines(allPatterns, PATTERNS_BYTES);
  const latest = lastLines(below.slice(patterns.length), PROGRESS_BYTES);
  return [
    patterns.length ? `${PATTERNS_HEADING}\n\n${patterns.join("\n")}` : "",
    patterns.length < allPatterns.length ? `There are more in ${PROGRESS}.` : "",
    latest.length ? `## Latest progress\n\n${indented(latest, Infinity)}` : "",
  ];
}

function storySections(prd: Prd, story: Story): string[] {
  const { description, milestone, dependsOn = [], checks = [], notes, source } = story;
  const dependencies = dependsOn.map((id) => oneLine(`${id} ${findStory(prd, id)?.title}`));
  return [
    `## ${story.id}: ${story.title}`,
    description === story.title ? "" : description,
    `Acceptance criteria:\n${story.acceptanceCriteria.map((criterion) => `- ${criterion}`).join("\n")}`,
    checks.length ? `These commands must also pass:\n${indented(checks, Infinity)}` : "",
    milestone ? `Milestone: ${milestone}` : "",
    dependencies.length ? `It builds on:\n${indented(dependencies, MOST_DEPENDENCIES)}` : "",
    notes ? `Notes: ${notes}` : "",
    source && !PIPED_SOURCE.test(source)
      ? `This story comes from ${source}. Read that document for constraints and non-goals.`
      : "",
  ];
}

/** A failure's reason, and the output that goes with it. */
export function formatFeedback(reason: string, tail = ""): string {
  return tail ? `${reason}. The output ended:\n\n${indentedText(tail)}` : `${reason}.`;
}

function describeRedCheck(check: CheckResult): string {
  const tail = lastLines((check.tail ?? "").split("\n"), RED_CHECK_BYTES).join("\n");
  return `The checks were already failing, and must pass for this story to: ${formatFeedback(describeFailure(check), tail)}`;
}

export function formatBrief(briefing: Briefing): string {
  const { prd, story, feedback, uncommitted, redCheck } = briefing;
  const rules = briefing.rules.trim();
  const sections = [
    `# ${prd.project}`,
    prd.description,
    ...storySections(prd, story),
    `## Attempt ${briefing.attempt} of ${settingsOf(prd).stuckThreshold}`,
    feedback ? `The last attempt failed: ${feedback}` : "",
    uncommitted.length ? `Work on this story is uncommitted. Finish and commit it:\n${indented(uncommitted)}` : "",
    redCheck ? describeRedCheck(redCheck) : "",
    `When the story is done, run: ${briefing.driver} mark ${story.id} passed`,
    ...progressSections(briefing.progress),
    rules ? `## Project rules\n\n${rules}` : "",
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
