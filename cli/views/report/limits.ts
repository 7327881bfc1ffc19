// What limited a run, and which setting would help.

import { duration } from "../../../helpers/core/text.ts";
import type { TimeSplit } from "../../../helpers/history/phases.ts";
import { splitOf } from "../../../helpers/history/phases.ts";
import type { Limit } from "../../../helpers/history/types.ts";
import { describeSplit } from "../format.ts";
import type { FlakeReport, Report, RunReport } from "./model.ts";

/** In order: a lane is often busy only because of something above it in this list. */
const ADVICE: Record<Limit, [what: string, help: string]> = {
  redTip: ["the checks failed at the tip", "Make them pass before the run: plop-ralph doctor tries them."],
  user: [
    "your own changes were in the way of a landing",
    "Commit them, or switch to another branch, before you leave.",
  ],
  agents: ["an agent was limited or down", "loop.fallbacks names one that can stand in."],
  budget: ["agents waited for their share of the budget", "Raise loop.budgetUsd."],
  checkJobs: [
    "checks waited for other checks",
    "Raise loop.checkJobs, or use RALPH_LANE to keep checks that collide apart.",
  ],
  order: ["stories waited after a conflict", "A dependsOn between them would say so beforehand."],
  jobs: ["stories waited for a lane", "Raise --jobs."],
  dependencies: ["lanes stood empty while stories waited for their dependsOn", "More lanes would not help."],
};

/** A limit that held for less of the run than this is not worth a change. */
const NOTABLE_SHARE = 0.2;

function describeLimit({ limits, totals }: RunReport, { agent, checks }: TimeSplit): string {
  const length = totals.clockSeconds?.known ?? 0;
  const limit = (Object.keys(ADVICE) as Limit[]).find((name) => (limits[name] ?? 0) > length * NOTABLE_SHARE);
  if (limit) return `For ${duration(limits[limit] ?? 0)}, ${ADVICE[limit][0]}. ${ADVICE[limit][1]}`;
  return checks > agent
    ? "Little had to wait, and the checks took longest. Only faster checks would shorten such a run."
    : "Little had to wait, and the agents took longest. Smaller stories, or --review doubt, would shorten such a run.";
}

/** About the last run of `plop-ralph run` that did anything. */
export function whatLimitedIt({ runs, stories }: Report): string | undefined {
  const iterations = stories.flatMap((story) => story.iterations).filter(({ phases }) => phases.length);
  const run = runs.findLast(({ id }) => iterations.some((iteration) => iteration.run === id));
  if (!run) return undefined;
  const split = splitOf(iterations.filter((iteration) => iteration.run === run.id).flatMap(({ phases }) => phases));
  // Stories run side by side, so their seconds would add up to more than the run took.
  const whole = split.agent + split.checks + split.waiting;
  const shares = describeSplit(split, (seconds) => `${Math.round((seconds / (whole || 1)) * 100)}%`);
  return `In the last run, the stories' time went to ${shares}. ${describeLimit(run, split)}`;
}

export function describeFlake({ story, commit, passedOnlyAlone }: FlakeReport): string {
  const where = story ? `the commit of ${story}` : `the tip, ${commit.slice(0, 7)}`;
  return `failed on ${where}, and then passed there${passedOnlyAlone ? " when it ran alone" : ""}`;
}
