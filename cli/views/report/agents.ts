// What a landed story cost with each agent.

import type { IterationEvent } from "../../../helpers/history/types.ts";
import { dollars } from "../format.ts";

export interface AgentReport {
  name: string;
  builds: number;
  /** The stories that passed on its work. */
  landed: number;
  /** Of all its builds, also those that failed, and without the reviews. */
  costUsd: number | null;
  costPerLandedStoryUsd: number | null;
}

export function agentReports(iterations: IterationEvent[]): AgentReport[] {
  const lastBuilder = new Map<string, string>();
  const landedBy = new Map<string, string | undefined>();
  for (const { story, agent, outcome } of iterations) {
    if (agent) lastBuilder.set(story, agent);
    if (outcome === "passed") landedBy.set(story, lastBuilder.get(story));
  }
  return [...new Set(iterations.flatMap(({ agent }) => agent ?? []))].map((name) => {
    const builds = iterations.filter(({ agent }) => agent === name);
    const costs = builds.flatMap(({ usage }) => usage?.costUsd ?? []);
    const costUsd = costs.length ? costs.reduce((sum, cost) => sum + cost) : null;
    const landed = [...landedBy.values()].filter((builder) => builder === name).length;
    const costPerLandedStoryUsd = costUsd !== null && landed ? costUsd / landed : null;
    return { name, builds: builds.length, landed, costUsd, costPerLandedStoryUsd };
  });
}

export const AGENT_HEADINGS = ["Agent", "Builds", "Stories landed", "Cost of builds", "Per landed story"];

/** The table compares agents, so one agent alone gives no rows. */
export function agentRows(agents: AgentReport[]): string[][] {
  if (agents.length < 2) return [];
  const cell = (amount: number | null): string => (amount === null ? "" : dollars(amount));
  return agents.map(({ name, builds, landed, costUsd, costPerLandedStoryUsd }) => [
    name,
    String(builds),
    String(landed),
    cell(costUsd),
    cell(costPerLandedStoryUsd),
  ]);
}
