// The brief that a builder gets in a lane: the driver's, and what is different here.

import { describeFeature } from "../../backlog/feature.ts";
import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import type { ReviewMode, Story } from "../../backlog/types.ts";
import { formatBrief } from "../../core/brief.ts";
import { at, type WorkTree } from "../../core/context.ts";
import { readBytes } from "../../core/files.ts";
import { findStory, withNote } from "../../core/prd.ts";
import { findProgram } from "../../core/programs.ts";
import { indented, oneLine } from "../../core/text.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { hasMarkCommand, RUNTIMES } from "../../runtimes/index.ts";
import { listOf } from "../../text/wording.ts";
import type { Controls } from "../controls.ts";
import type { Past } from "../story.ts";
import type { Work } from "../work.ts";

/** Where a lane gets the package's own driver, for its `mark`, when the scaffold's cannot serve. */
export const SPARE_DRIVER = ".ralph/mark.cjs";
const SPARE_COMMAND = `node ${SPARE_DRIVER}`;

export interface LaneBriefing {
  controls: Controls;
  story: Story;
  past: Past;
  work?: Work;
  review: ReviewMode;
  /** Left out where the agent must use the spare driver. */
  driver?: string;
  progress: string;
  uncommitted: string[];
  /** The stories that its work conflicts with, and the lines at which each file's conflicts start. */
  conflict?: { stories: string[]; lines: Map<string, number[]> };
  redCheck?: CheckResult;
}

const STAY = "Your working directory is a clone of your own. Work and commit there, and nowhere else. Do not push.";
const REVIEWED = "A second agent will then review your change against each criterion, and look at how it is tested.";
const ALREADY_DONE = "If the code already does all that the story asks, with tests, change nothing and mark it passed.";
const BEGUN_BY_GIT =
  "Git has done what it could of this, and that is committed here. Do not run git merge or git revert: fix what is left in an ordinary commit. Whatever is said below, it needs no new test, and tests of code that is taken out go with that code.";
const EXPLAIN =
  'If the story needs you to delete, skip or change an existing test, or to change what the checks run, add --note "<why>" to that command. Without a reason, such a change fails the attempt.';

/** The command of the scaffold's driver, if it has `mark` and this machine has its runtime. */
export function usableDriver(
  workTree: WorkTree,
  bytesOf = (file: string) => readBytes(at(workTree, file)),
): string | undefined {
  const runtime = RUNTIMES.find(({ driver }) => bytesOf(driver));
  const canStart = runtime?.requires.every(({ program }) => findProgram(workTree, program));
  return runtime && canStart && hasMarkCommand(String(bytesOf(runtime.driver))) ? runtime.command : undefined;
}

function describeConflict({ controls, story, conflict }: LaneBriefing): string {
  if (!conflict) return "";
  const places = [...conflict.lines].map(([file, lines]) =>
    lines.length
      ? `${file}, with conflict markers at ${lines.length > 1 ? "lines" : "line"} ${listOf(lines.map(String))}`
      : file,
  );
  if (isMergeOrRevert(story)) return `Git could not resolve these by itself. Do so, and commit:\n${indented(places)}`;
  const others = conflict.stories.map((id) => `${id} (${oneLine(findStory(controls.prd, id)?.title ?? "removed")})`);
  const other = others.length ? `${listOf(others)}, which landed since` : "what has landed since";
  return `That work conflicts with ${other}. Keep what both sides need, and commit:\n${indented(places)}`;
}

/** It is followed by the status. */
export function markCommand({ driver, story }: LaneBriefing): string {
  return `${driver ?? SPARE_COMMAND} mark ${story.id}`;
}

export function formatLaneBrief(briefing: LaneBriefing): string {
  const { controls, past, work, driver } = briefing;
  const brief = formatBrief({
    prd: controls.prd,
    story: withNote(briefing.story, past.notes ?? ""),
    attempt: past.attempts + 1,
    driver: driver ?? SPARE_COMMAND,
    feedback: past.feedback,
    uncommitted: briefing.uncommitted,
    redCheck: briefing.redCheck,
    progress: briefing.progress,
    rules: controls.rules,
  });
  const additions = [
    driver ? "" : "Use that command for every mark, whatever the prompt says.",
    briefing.review === "never" ? EXPLAIN : "",
    briefing.review === "always" ? REVIEWED : "",
    briefing.review === "never" ? "" : ALREADY_DONE,
    STAY,
    isMergeOrRevert(briefing.story) ? BEGUN_BY_GIT : "",
    work && (work.draft ?? work.commit) !== work.base ? "Earlier work on this story is already here. Build on it." : "",
    describeConflict(briefing),
    describeFeature(controls.prd, briefing.story),
  ];
  const markLine = new RegExp(`^When the story is done, run: .* mark ${briefing.story.id} passed$`, "m");
  return brief.replace(markLine, (line) => [line, ...additions].filter(Boolean).join("\n\n"));
}
