// .ralph/runs/brief.md: all that the agent needs of the backlog, at a size that does not grow with it.
import fs from "node:fs";
import { readText } from "./files.ts";
import { BRIEF, RULES } from "./paths.ts";
import { type Prd, type Story, settingsOf } from "./prd.ts";
import { type Effort, run } from "./state.ts";
import { indented } from "./terminal.ts";

export function writeBrief(prd: Prd, story: Story, effort: Effort, uncommitted: string[]): void {
  const rules = readText(RULES).trim();
  const sections = [
    `# ${prd.project}`,
    prd.description,
    `## ${story.id}: ${story.title}`,
    story.description !== story.title && story.description,
    `Acceptance criteria:\n${story.acceptanceCriteria.map((criterion) => `- ${criterion}`).join("\n")}`,
    story.checks?.length && `These commands must also pass:\n${indented(story.checks, Infinity)}`,
    story.notes && `Notes: ${story.notes}`,
    story.source && `This story comes from ${story.source}. Read that document for constraints and non-goals.`,
    `## Attempt ${effort.attempts + 1} of ${settingsOf(prd).stuckThreshold}`,
    effort.feedback && `The last attempt failed: ${effort.feedback}`,
    uncommitted.length && `Work on this story is uncommitted. Finish and commit it:\n${indented(uncommitted)}`,
    run.checksWereFailing && "The checks were already failing when this run began. They must pass for this story to.",
    rules && `## Project rules\n\n${rules}`,
  ];
  fs.writeFileSync(BRIEF, `${sections.filter(Boolean).join("\n\n")}\n`);
}
