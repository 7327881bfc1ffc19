// The whole backlog in Markdown, as the body of its pull request. It says nothing about the checkout that it came from.

import { parseJson } from "../../../helpers/core/files.ts";
import { shorten } from "../../../helpers/core/text.ts";
import { byMilestone } from "../../../helpers/history/stories.ts";
import { withHeaderAsTitle } from "../../../helpers/text/issue-header.ts";
import { withoutFullStop } from "../../../helpers/text/wording.ts";
import { dayAndClock, gapsIn, hasFigures, progress, spending } from "../format.ts";
import { AGENT_HEADINGS, agentRows } from "./agents.ts";
import { describeAcceptance, verdictOn } from "./feature.ts";
import { whatLimitedIt } from "./limits.ts";
import type { Section } from "./markdown-sections.ts";
import { paragraphs, shortenedDocument, wholeDocument } from "./markdown-sections.ts";
import { attentionList, evidenceBlocks, flakeItem } from "./markdown-story.ts";
import { code, quote, table, text } from "./markdown-text.ts";
import type { Report, StoryReport } from "./model.ts";
import * as words from "./words.ts";

export interface BodyOptions {
  /** From the backlog. It says what was asked, where no plan kept the request. */
  description: string;
  /** The numbers of the issues that merging it is to close. */
  closes?: number[];
  /** The most characters that it may have. */
  room?: number;
}

/** In a body that is too long, the last of these is cut first. */
const RANK = { opening: 0, needsYou: 1, requirements: 2, remarks: 3, stories: 4, evidence: 5, totals: 6 };
const LONGEST_REQUEST = 1500;
const LONGEST_REASON_WHEN_SHORTENED = 500;

export function backlogMarkdown(report: Report, options: BodyOptions): string {
  const { room = Infinity } = options;
  const whole = wholeDocument(sectionsOf(report, options));
  if (whole.length <= room) return whole;
  const stories = report.stories.map(withShortReason);
  return shortenedDocument(sectionsOf({ ...report, stories }, options), room);
}

/** One long note must not crowd out the other stories that need a person. */
function withShortReason(story: StoryReport): StoryReport {
  const { blocked } = story;
  if (!blocked?.reason) return story;
  return { ...story, blocked: { ...blocked, reason: shorten(blocked.reason, LONGEST_REASON_WHEN_SHORTENED) } };
}

function sectionsOf(report: Report, options: BodyOptions): Section[] {
  const evidence = report.stories
    .filter(({ proof }) => proof)
    .map((story) => titled(story, evidenceBlocks(story, report.followUps)));
  const followUps = report.followUps.map(
    (one) =>
      `${text(withoutFullStop(one.text))} (${text(one.story)}). To build it: ${code(`plop-ralph follow-up ${one.number}`)}`,
  );
  return [
    opening(report, options),
    needsYou(report),
    ...requirements(report),
    bullets("### Follow-ups", followUps, RANK.remarks),
    ...storyTables(report),
    { lead: "### Evidence", items: evidence, rank: RANK.evidence },
    { lead: "### Flaky checks", items: report.flakes.map(flakeItem), isList: true, rank: RANK.remarks },
    ...totals(report),
  ];
}

function bullets(lead: string, lines: string[], rank: number): Section {
  return { lead, items: lines.map((line) => `- ${line}`), isList: true, rank };
}

function tableSection(heading: string, lines: string[], rank: number): Section {
  return { lead: `### ${heading}\n\n${lines.slice(0, 2).join("\n")}`, items: lines.slice(2), isList: true, rank };
}

function titled({ id, title }: StoryReport, blocks: string[]): string {
  return paragraphs([`**${id}** ${text(title)}`, ...blocks]);
}

function whatWasAsked({ feature }: Report, description: string): string {
  const request = feature?.request ?? "";
  const isExport = typeof parseJson(request) === "object";
  const asked = request && !isExport ? withHeaderAsTitle(request) : description;
  return shorten(asked.trim(), LONGEST_REQUEST);
}

function opening(report: Report, { description, closes = [] }: BodyOptions): Section {
  const asked = whatWasAsked(report, description);
  const items = [
    `## ${text(report.project)}: ${progress(report.counts)}`,
    asked && quote(asked),
    closes.map((number) => `Closes #${number}.`).join(" "),
  ];
  return { items: items.filter(Boolean), rank: RANK.opening };
}

function needsYou({ stories, feature }: Report): Section {
  const unproven = (feature?.requirements ?? []).flatMap((one, index) =>
    one.evidence !== null && !one.met ? `**Requirement ${index + 1}** ${text(one.text)} (${verdictOn(one)})` : [],
  );
  const assumed = (feature?.assumptions ?? []).map((one) => `- ${text(one)}`).join("\n");
  const items = [
    ...stories.filter(words.needsYou).map((story) => titled(story, [attentionList(story)])),
    ...unproven,
    assumed && `**Assumed**, and never confirmed by you:\n\n${assumed}`,
  ];
  return { lead: "### Needs you", items: items.filter(Boolean), rank: RANK.needsYou };
}

function requirements({ feature, stories }: Report): Section[] {
  if (!feature) return [];
  const withCommit = (id: string): string =>
    `${id} ${words.shortCommit(stories.find((story) => story.id === id)?.commit ?? null)}`.trim();
  const items = feature.requirements.map((one, index) => {
    const facts = [`**${verdictOn(one)}**`, ...one.stories.map(withCommit)].join(" · ");
    return `${index + 1}. ${text(one.text)}\n    - ${facts}${one.evidence ? `\n    - ${text(one.evidence)}` : ""}`;
  });
  const lead = paragraphs(["### Requirements", text(describeAcceptance(feature))]);
  return [
    { lead, items, isList: true, rank: RANK.requirements },
    bullets("Not built, on purpose:", feature.nonGoals.map(text), RANK.remarks),
  ];
}

function storyTables({ stories, milestones }: Report): Section[] {
  const headings = ["Story", "Outcome", ...words.TOTALS_HEADINGS, "Commit"];
  // A bare commit id, since GitHub then links it.
  const rowOf = (story: StoryReport): string[] => [
    `${story.id} ${text(story.title)}`,
    text(words.verdictOf(story)),
    ...words.totalsCells(story.totals),
    text(words.shortCommit(story.commit)),
  ];
  return [...byMilestone(stories)].map(([name, members]) => {
    const heading = text(name ?? (milestones.length > 0 ? "No milestone" : "Stories"));
    return tableSection(heading, table(headings, members.map(rowOf), [0, 1, headings.length - 1]), RANK.stories);
  });
}

function totals(report: Report): Section[] {
  const byMilestones = report.milestones.map(({ name, counts, totals }) => [
    text(name ?? "No milestone"),
    progress(counts),
    ...words.totalsCells(totals),
  ]);
  const byAgent = agentRows(report.agents).map(([name = "", ...figures]) => [text(name), ...figures]);
  const byRun = report.runs.map((run) => {
    const [ending = "", ...figures] = words.runCells(run);
    return [dayAndClock(run.started), text(ending), ...figures];
  });
  const overall = [spending(report.totals), gapsIn(report.totals) ?? "", text(whatLimitedIt(report) ?? "")];
  const rank = RANK.totals;
  return [
    { lead: "### Totals", items: hasFigures(report.totals) ? overall.filter(Boolean) : [], rank },
    tableSection("By milestone", table(["Milestone", "Stories", ...words.TOTALS_HEADINGS], byMilestones, [0, 1]), rank),
    tableSection("By agent", table(AGENT_HEADINGS, byAgent, [0]), rank),
    tableSection("By run", table(["Started", ...words.RUN_HEADINGS], byRun, [0, 1]), rank),
  ];
}
