import { runningIterations } from "../../../helpers/history/loop.ts";
import { byMilestone } from "../../../helpers/history/stories.ts";
import { listOf } from "../../../helpers/text/wording.ts";
import { adviceFor } from "../advice.ts";
import { dayAndClock, gapsIn, progress, spending } from "../format.ts";
import { headlineOf } from "../headline.ts";
import { AGENT_HEADINGS, agentRows } from "./agents.ts";
import { describeAcceptance, verdictOn } from "./feature.ts";
import { describeFlake, whatLimitedIt } from "./limits.ts";
import { code, codeBlock, table, text } from "./markdown-text.ts";
import type { FlakeReport, IterationReport, Report, StoryReport } from "./model.ts";
import * as words from "./words.ts";

/** The whole backlog, for a pull request. */
export function backlogMarkdown(report: Report): string {
  const { project, branch, counts, totals, stories, milestones, runs } = report;
  const { state, detail } = headlineOf(report);
  const needy = stories.filter(words.needsYou);
  const proven = stories.filter(({ proof }) => proof);
  const milestoneRows = milestones.map(({ name, counts, totals }) => [
    text(name ?? "No milestone"),
    progress(counts),
    ...words.totalsCells(totals),
  ]);
  const runRows = runs.map((run) => [
    dayAndClock(run.started),
    ...words.runCells(run).map((cell, at) => (at ? cell : text(cell))),
  ]);
  const byAgent = agentRows(report.agents).map(([name = "", ...figures]) => [text(name), ...figures]);
  return document([
    `## ${text(project)}: ${progress(counts)}`,
    [`Branch ${code(branch)}`, totals.iterations > 0 && spending(totals)].filter(Boolean).join(" · "),
    gapsIn(totals),
    text(`${state}. ${detail}`),
    ...warningsOf(report),
    needy.length > 0 && "### Needs you",
    ...needy.flatMap((story) => [`**${story.id}** ${text(story.title)}`, attentionList(story)]),
    ...featureBlocks(report),
    ...followUpBlocks(report),
    ...[...byMilestone(stories)].flatMap(([name, members]) => [
      `### ${text(name ?? (milestones.length > 0 ? "No milestone" : "Stories"))}`,
      table(["Story", "Outcome", ...words.TOTALS_HEADINGS, "Commit"], members.map(storyRow), [0, 1, 6]),
    ]),
    proven.length > 0 && "### Evidence",
    ...proven.flatMap((story) => [`**${story.id}** ${text(story.title)}`, ...evidenceBlocks(story, report.followUps)]),
    ...flakeBlocks(report.flakes),
    milestones.length > 0 && "### Totals by milestone",
    milestones.length > 0 && table(["Milestone", "Stories", ...words.TOTALS_HEADINGS], milestoneRows, [0, 1]),
    byAgent.length > 0 && "### Totals by agent",
    byAgent.length > 0 && table(AGENT_HEADINGS, byAgent, [0]),
    runs.length > 0 && "### Totals by run",
    runs.length > 0 && table(["Started", ...words.RUN_HEADINGS], runRows, [0, 1]),
    text(whatLimitedIt(report) ?? ""),
  ]);
}

/** One story, attempt by attempt. */
export function storyMarkdown(report: Report, story: StoryReport): string {
  const { id, title, totals, iterations, milestone, commit } = story;
  const running = runningIterations(report.loop).find((iteration) => iteration.story === id);
  const facts = [
    `**${text(words.verdictOf(story))}**`,
    milestone && text(milestone),
    commit && `commit ${text(words.shortCommit(commit))}`,
    totals.iterations > 0 && spending(totals),
  ];
  return document([
    `## ${id} ${text(title)}`,
    facts.filter(Boolean).join(" · "),
    gapsIn(totals),
    ...warningsOf(report),
    attentionList(story),
    ...evidenceBlocks(story, []),
    ...flakeBlocks(report.flakes.filter((flake) => flake.story === id)),
    ...iterations.flatMap(iterationBlocks),
    running &&
      `### Attempt ${running.attempt}: ${report.loop.state === "crashed" ? "cut short by a crash" : "running"}`,
    running && `- Log: ${code(running.log)}`,
    !running && iterations.length === 0 && "No attempt is on record.",
  ]);
}

function document(blocks: (string | false | undefined)[]): string {
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function warningsOf({ warnings }: Report): string[] {
  return warnings.map((warning) => `> ${text(warning)}`);
}

// A bare commit id, since GitHub then links it.
function storyRow(story: StoryReport): string[] {
  const { id, title, totals, commit } = story;
  return [
    `${id} ${text(title)}`,
    text(words.verdictOf(story)),
    ...words.totalsCells(totals),
    text(words.shortCommit(commit)),
  ];
}

function featureBlocks({ feature, stories }: Report): (string | false)[] {
  if (!feature) return [];
  const withCommit = (id: string): string =>
    `${id} ${words.shortCommit(stories.find((story) => story.id === id)?.commit ?? null)}`.trim();
  const items = feature.requirements.map((one, index) => {
    const facts = [`**${verdictOn(one)}**`, ...one.stories.map(withCommit)].join(" · ");
    return `${index + 1}. ${text(one.text)}\n    - ${facts}${one.evidence ? `\n    - ${text(one.evidence)}` : ""}`;
  });
  const list = (lead: string, lines: string[]): string | false =>
    lines.length > 0 && `${lead}\n\n${lines.map((line) => `- ${text(line)}`).join("\n")}`;
  return [
    "### Requirements",
    text(describeAcceptance(feature)),
    items.join("\n"),
    list("Assumed, and never confirmed by you:", feature.assumptions),
    list("Not built, on purpose:", feature.nonGoals),
  ];
}

function followUpBlocks({ followUps }: Report): string[] {
  const items = followUps.map(
    (one) => `- ${text(one.text)} (${text(one.story)}). To build it: ${code(`plop-ralph follow-up ${one.number}`)}`,
  );
  return items.length ? ["### Follow-ups", items.join("\n")] : [];
}

function flakeBlocks(flakes: FlakeReport[]): string[] {
  const items = flakes.map(
    (flake) => `- ${code(flake.command)} ${describeFlake(flake)}. Logs: ${code(flake.redLog)}, ${code(flake.greenLog)}`,
  );
  return items.length ? ["### Flaky checks", items.join("\n")] : [];
}

function attentionList(story: StoryReport): string {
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

function evidenceBlocks(story: StoryReport, listed: Report["followUps"]): string[] {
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
