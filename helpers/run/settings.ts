// What a run goes by: prd.json's settings, with the command line over them.

import type { AgentChoice } from "../agents/chosen.ts";
import { agentOfRunner } from "../agents/chosen.ts";
import type { Prd, ReviewMode, Runner, Story } from "../backlog/types.ts";
import { settingsOf } from "../core/prd.ts";
import type { Settings } from "../core/types.ts";
import type { Controls } from "./controls.ts";

export const MOST_JOBS = 99;

export interface RunFlags {
  maxIterations?: number;
  jobs?: number;
  /** Only these stories. Empty for all. */
  stories: string[];
  /** Stands in for prd.json's. */
  runner?: Runner;
  model?: string;
  review?: ReviewMode;
  /** When to start nothing more, in milliseconds. */
  deadline?: number;
  push?: boolean;
  sandbox?: boolean;
  land: boolean;
}

export interface RunSettings extends Settings {
  jobs: number;
  checkJobs: number;
  review: ReviewMode;
  /** Left out for the command that the lockfile implies. */
  setup?: string;
  notify?: string;
  wrapper: string[];
  testPaths: string[];
}

export interface LaneSettings extends RunSettings {
  /** The project's and every story's. */
  checks: string[];
}

export function laneSettings({ prd, checks }: Pick<Controls, "prd" | "checks">, flags?: RunFlags): LaneSettings {
  return { ...runSettings(prd, flags), checks: [...checks, ...prd.userStories.flatMap((story) => story.checks ?? [])] };
}

export function runSettings(prd: Prd, flags: Partial<RunFlags> = {}): RunSettings {
  const { maxIterations, jobs = 1, checkJobs, review = "always", wrapper = [], testPaths = [] } = prd.loop ?? {};
  return {
    ...settingsOf(prd),
    maxIterations: flags.maxIterations ?? maxIterations ?? Infinity,
    jobs: Math.min(flags.jobs ?? jobs, MOST_JOBS),
    checkJobs: Math.min(checkJobs ?? flags.jobs ?? jobs, MOST_JOBS),
    review: flags.review ?? review,
    wrapper,
    testPaths,
  };
}

function choose(runner: Runner, model?: string): AgentChoice {
  const { name } = agentOfRunner(runner);
  return { name: name === "custom" ? runner.command : name, runner, model };
}

/** It has a name of its own, since it is often the same program with another model. */
function escalation({ loop }: Prd): AgentChoice | undefined {
  const agent = loop?.escalation && choose(loop.escalation);
  return agent && { ...agent, name: `${agent.name} (escalation)` };
}

/**
 * In order of preference. A model's name belongs to its own agent, so no fallback is given one.
 * `attempts` counts those that were the story's own fault.
 */
export function builders(prd: Prd, flags: Partial<RunFlags>, story?: Story, attempts = 0): AgentChoice[] {
  const runner = flags.runner ?? prd.runner;
  const storysModel = runner.command === prd.runner.command ? story?.model : undefined;
  return [
    (attempts > 0 && escalation(prd)) || choose(runner, flags.model ?? storysModel),
    ...(prd.loop?.fallbacks ?? []).map((fallback) => choose(fallback)),
  ];
}

export function reviewers(prd: Prd, flags: Partial<RunFlags>): AgentChoice[] {
  return prd.loop?.reviewer ? [choose(prd.loop.reviewer)] : builders(prd, flags);
}

/** Every agent that the run may start. */
export function allAgents(prd: Prd, flags: Partial<RunFlags>): AgentChoice[] {
  const needsReviewer = prd.loop?.reviewer && runSettings(prd, flags).review !== "never";
  const stronger = escalation(prd);
  return [...builders(prd, flags), ...(stronger ? [stronger] : []), ...(needsReviewer ? reviewers(prd, flags) : [])];
}

export function wantedStories(prd: Prd, flags: RunFlags): Story[] {
  return flags.stories.length ? prd.userStories.filter(({ id }) => flags.stories.includes(id)) : prd.userStories;
}
