import type { Prd } from "../../helpers/prd/types.ts";
import type { PromptFacts } from "../../helpers/prompt/read.ts";
import { agentOfRunner, type ChosenAgent, PRESETS } from "../shared/agent.ts";
import type { Run } from "../shared/run.ts";
import { withAudience } from "./plan.ts";
import { type Settings, settle } from "./questions.ts";
import { Suggestions } from "./suggestions.ts";
import { reviewAgent, reviewRuntime } from "./warnings.ts";

/** The runner is the user's to edit, so it stays even where today's preset has moved on. */
export function keptAgent(run: Run, { runner }: Prd, facts: PromptFacts | undefined): ChosenAgent {
  const agent = agentOfRunner(runner);
  const preset = PRESETS.find(({ name }) => name === agent.name);
  if (preset?.runner.args.some((word) => !runner.args.includes(word))) {
    run.warn(
      `The runner lacks arguments of today's ${agent.name} preset. Add --agent ${agent.name} to take the preset.`,
    );
  }
  const [memoryFile, ...others] = facts?.memoryFiles ?? [];
  return !preset && memoryFile && others.length === 0 ? { ...agent, memoryFile } : agent;
}

/** The old settings with the flags laid over them. A question is asked only where the scaffold no longer tells. */
export async function keptSettings(
  run: Run,
  agent: ChosenAgent,
  prd: Prd,
  facts: PromptFacts | undefined,
): Promise<Settings> {
  const { options, repo } = run;
  const suggest = new Suggestions(run);
  const soleRuntime = repo.runtimes.length === 1 ? repo.runtimes[0] : undefined;
  const suggestRuntime = (): Settings["runtime"] | undefined =>
    repo.runtimes.length > 1 ? undefined : suggest.runtime();
  run.ignoreHint();
  reviewAgent(run, agent);
  const runtime = await settle(run, "runtime", options.runtime ?? soleRuntime, suggestRuntime);
  reviewRuntime(run, runtime);
  return {
    agent,
    runtime,
    checks: await settle(run, "checks", options.checks ?? facts?.checks, () => suggest.checks()),
    description: withAudience(options.description ?? prd.description, options.audience ?? ""),
    audience: "",
    branch: options.branch ?? prd.branchName,
    project: options.project ?? prd.project,
    method: options.method ?? facts?.method ?? "plain",
    roles: options.roles ?? facts?.roles ?? false,
    loop: { ...prd.loop, ...options.loop },
  };
}
