// The prompt of a builder under `run`. It holds the brief, so the agent spends no call on finding its story.

import { splitLines } from "../../core/git-output.ts";
import { indented, shorten } from "../../core/text.ts";
import type { GitPlace } from "../../git/client.ts";
import { tryGit } from "../../git/client.ts";
import { RUNTIMES } from "../../runtimes/index.ts";
import { CHECKS_HEADING, formatChecks } from "../../scaffold/prompt/checks.ts";
import { type PromptFacts, readPrompt } from "../../scaffold/prompt/read.ts";
import { ROLES_HEADING } from "../../scaffold/prompt/roles.ts";
import { withoutStamp } from "../../scaffold/prompt/stamp.ts";
import { bundledTemplate, fillTemplate } from "../../scaffold/prompt/template.ts";
import { splitSection } from "../../scaffold/prompt/text.ts";
import type { Controls } from "../controls.ts";
import { formatLaneBrief, type LaneBriefing, markCommand } from "./brief.ts";

/** Where a lane has it. */
export const BUILD_PROMPT = ".ralph/runs/prompt.md";

const MOST_SUBJECTS = 5;

/** A prompt without its checks and its roles, which the prompt of `run` takes over. */
function wordingOf(prompt: string): string {
  const withoutChecks = splitSection(withoutStamp(prompt), CHECKS_HEADING).outside.join("\n");
  return splitSection(withoutChecks, ROLES_HEADING).outside.join("\n").trim();
}

/** Whether the user has reworded prompt.md, by hand or through a template. To change only its checks is no rewording. */
function isUsersOwn({ prompt, hasPromptTemplate }: Controls, facts: PromptFacts): boolean {
  if (!facts.edited && !hasPromptTemplate) return false;
  const values = {
    MEMORY_FILE: facts.memoryFiles[0] ?? "",
    TDD: facts.method === "tdd",
    QUALITY_CHECKS: "",
    ROLES: "",
  };
  const bundled = RUNTIMES.map(({ command }) =>
    fillTemplate(bundledTemplate("prompt.md.hbs"), "prompt.md.hbs", { ...values, RUN_COMMAND: command }),
  );
  return !bundled.some(({ text }) => wordingOf(text) === wordingOf(prompt));
}

/** They show the repo's convention, which the loop's own commits do not follow. */
export async function recentSubjects(place: GitPlace, revision: string): Promise<string[]> {
  const filters = ["--no-merges", "--invert-grep", "--grep=^chore(ralph)", "--basic-regexp", `-${MOST_SUBJECTS}`];
  const log = await tryGit(place, ["log", "--no-show-signature", "--format=%s", ...filters, revision, "--"]);
  return splitLines(log.out).map((subject) => shorten(subject, 100));
}

/** Nothing if the user has a prompt of their own. */
export function buildPrompt(briefing: LaneBriefing, subjects: string[]): string | undefined {
  const { controls, story } = briefing;
  const facts = readPrompt(controls.prompt);
  if (isUsersOwn(controls, facts)) return undefined;
  const values = {
    BRIEF: formatLaneBrief(briefing).replace(/^# /, "## Project: ").trim(),
    ID: story.id,
    MARK: markCommand(briefing),
    MEMORY_FILE: facts.memoryFiles[0] ?? "AGENTS.md",
    TDD: facts.method === "tdd",
    ROLES: splitSection(withoutStamp(controls.prompt), ROLES_HEADING).inside.join("\n").trim(),
    CHECKS: formatChecks([...new Set([...controls.checks, ...(story.checks ?? [])])]),
    SUBJECTS: indented(subjects),
  };
  return fillTemplate(bundledTemplate("build.md.hbs"), "build.md.hbs", values).text;
}
