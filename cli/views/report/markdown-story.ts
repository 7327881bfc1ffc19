// One story in Markdown, and the parts of it that the whole report shows too.

import { runningIterations } from "../../../helpers/history/loop.ts";
import { listOf } from "../../../helpers/text/wording.ts";
import { adviceFor } from "../advice.ts";
import { dayAndClock, gapsIn, spending } from "../format.ts";
import { describeFlake } from "./limits.ts";
import { paragraphs } from "./markdown-sections.ts";
import { code, codeBlock, text } from "./markdown-text.ts";
import type { FlakeReport, IterationReport, Report, StoryReport } from "./model.ts";
import * as words from "./words.ts";

/** One story, attempt by attempt. */
export function storyMarkdown(report: Report, story: StoryReport): string {
  const { id, title, totals, iterations, milestone, commit } = story;
  const running = runningIterations(report.loop).find((iteration) => iteration.story === id);
  const flakes = report.flakes.filter((flake) => flake.story === id);
  const facts = [
    `**${text(words.verdictOf(story))}**`,
    milestone && text(milestone),
    commit && `commit ${text(words.shortCommit(commit))}`,
    totals.iterations > 0 && spending(totals),
  ];
  const blocks = paragraphs([
    `## ${id} ${text(title)}`,
    facts.filter(Boolean).join(" · "),
    gapsIn(totals),
    ...report.warnings.map((warning) => `> ${text(warning)}`),
    attentionList(story),
    ...evidenceBlocks(story, []),
    flakes.length > 0 && "### Flaky checks",
    flakes.map((flake) => `${flakeItem(flake)} Logs: ${code(flake.redLog)}, ${code(flake.greenLog)}`).join("\n"),
    ...iterations.flatMap(iterationBlocks),
    running &&
      `### Attempt ${running.attempt}: ${report.loop.state === "crashed" ? "cut short by a crash" : "running"}`,
    running && `- Log: ${code(running.log)}`,
    !running && iterations.length === 0 && "No attempt is on record.",
  ]);
  return `${blocks}\n`;
}

export function flakeItem(flake: FlakeReport): string {
  return `- ${code(flake.command)} ${describeFlake(flake)}.`;
}

export function attentionList(story: StoryReport): string {
  const { blocked, flags, suggestion } = story;
  const diff = words.diffCommand(story);
  const items = [
    blocked && `Reason: ${text(blocked.reason ?? "none was given.")}`,
    blocked?.holdsUp.length && `It holds up ${listOf(blocked.holdsUp)}.`,
    suggestion && `Suggestion: ${text(suggestion)}`,
    ...(flags ?? []).map(({ file, detail }) => `Review: ${file && `${code(file)} `}${text(detail)}.`),
    diff && `See: ${code(diff)}`,
    ...adviceFor(story).map((advice) => `${advice.text}: ${code(advice.command)}`),
  ];
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

export function evidenceBlocks(story: StoryReport, listed: Report["followUps"]): string[] {
  const answers = words.answersOf(story, listed).map(({ text: question, holds, evidence }) => {
    const mark = holds === null ? "" : holds ? "✓ " : "✗ ";
    return `- ${mark}${text(question)}${evidence ? `\n  - ${text(evidence)}` : ""}`;
  });
  return [text(words.proofWords(story)), answers.join("\n")];
}

function iterationBlocks(iteration: IterationReport): (string | undefined)[] {
  const evidence = words.evidenceOf(iteration);
  const facts = words.iterationFacts(iteration).map(([label, values]) => `- ${label}: ${values.map(code).join(", ")}`);
  return [
    `### ${text(words.iterationTitle(iteration))}`,
    `Ended ${dayAndClock(iteration.ended)} · ${words.iterationFigures(iteration)}`,
    facts.join("\n"),
    evidence &&
      `${evidence.command ? `The check ${code(evidence.command)} ` : ""}${evidence.lead}${evidence.output ? ":" : "."}`,
    evidence?.output && codeBlock(evidence.output),
  ];
}
