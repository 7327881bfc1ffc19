// Asking an agent for a plan. It needs no loop, and writes nothing in the checkout.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentChoice } from "../agents/chosen.ts";
import { AgentPool } from "../agents/pool.ts";
import type { Prd } from "../backlog/types.ts";
import type { Repo } from "../core/context.ts";
import { at, newRunId } from "../core/context.ts";
import type { Ending } from "../core/ending.ts";
import { failureEnding } from "../core/ending.ts";
import type { Usage } from "../core/events.ts";
import { readText } from "../core/files.ts";
import type { ProgressTerminal } from "../core/terminal.ts";
import { duration } from "../core/text.ts";
import { refuse } from "../core/user-error.ts";
import { ensureCommitter, makeCommit } from "../git/commits.ts";
import { resolveCommit } from "../git/refs.ts";
import { emptyTree } from "../git/trees.ts";
import type { PlanForm } from "../plan/plan-form.ts";
import { blankPlan, readPlanForm } from "../plan/plan-form.ts";
import { OVERRIDES_FOLDER } from "../scaffold/prompt/customization.ts";
import { bundledTemplate, fillTemplate } from "../scaffold/prompt/template.ts";
import { Interrupted } from "../terminal/terminal.ts";
import { checkOut } from "./lanes/checkout.ts";
import { Lanes } from "./lanes/index.ts";
import { openSandbox } from "./lanes/sandbox/index.ts";
import { refuseUnlessInstalled } from "./session/preflight.ts";
import { builders, laneSettings } from "./settings.ts";
import { askForForm, makeFormFolder, requestForPrompt } from "./steps/form.ts";

export interface Planning {
  repo: Repo;
  /** The loop's, or the one that it will have. Only its settings are read. */
  prd: Prd;
  /** What the planner reads. */
  revision: string;
  rules: string;
  terminal: ProgressTerminal;
  interruption: AbortSignal;
  sandbox?: boolean;
}

export interface PlanQuestion {
  request: string;
  /** The planner may add to these, and may not drop one. */
  requirements: string[];
  /** Markdown on what else it should know. */
  context: string;
  /** The plan so far, and what the user wants changed in it. */
  revision?: { form: PlanForm; changes: string };
}

export interface Planned {
  form: PlanForm;
  agent: string;
  usage?: Usage;
}

const TEMPLATE = `${OVERRIDES_FOLDER}/plan.md.hbs`;
const PLAN_COMMANDS = { run: "plop-ralph plan, with the same arguments", retry: () => "" };

function poolFor({ prd, terminal, interruption }: Planning, onEnd: (ending: Ending) => void): AgentPool {
  const settings = laneSettings({ prd, checks: [] });
  let hasEnded = false;
  return new AgentPool({
    terminal,
    settings: () => settings,
    slots: () => 1,
    mayWait: () => !hasEnded && !interruption.aborted,
    onSetback({ agent, consequence }) {
      if (consequence.kind === "stand-in")
        terminal.print(`${agent.name} cannot work for now, so ${consequence.agent.name} stands in.`, "yellow");
      if (consequence.kind === "wait")
        terminal.print(
          `${agent.name} cannot work for now. Waiting ${duration(consequence.seconds)}, or press Ctrl-C.`,
          "yellow",
        );
      if (consequence.kind !== "end") return;
      hasEnded = true;
      onEnd(failureEnding(consequence.reason, consequence.failure, settings.maxWaitSeconds, PLAN_COMMANDS));
    },
  });
}

/** A new repo has no commit, and its planner gets an empty one. */
async function commitToRead(context: Parameters<typeof ensureCommitter>[0], revision: string): Promise<string> {
  const commit = await resolveCommit(context, revision);
  if (commit) return commit;
  await ensureCommitter({ ...context, terminal: Object.create(context.terminal, { warn: { value() {} } }) });
  return makeCommit(context, "", await emptyTree(context), "start");
}

export async function askPlanner(planning: Planning, question: PlanQuestion): Promise<Planned> {
  const { repo, prd, terminal } = planning;
  const giveUp = new AbortController();
  const interruption = AbortSignal.any([planning.interruption, giveUp.signal]);
  const home = { ...repo, terminal, interruption, runId: newRunId(), branch: prd.branchName, onChild() {} };
  const choices: AgentChoice[] = builders(prd, {});
  for (const agent of choices) refuseUnlessInstalled(home, prd, agent);
  const lanes = new Lanes({
    home,
    settings: () => laneSettings({ prd, checks: [] }),
    guest: `plan-${process.pid}`,
    sandbox: planning.sandbox ? await openSandbox(home, choices) : undefined,
  });
  const log = join(repo.stateFolder, "plan.log");
  writeFileSync(log, "");
  const agents = poolFor(planning, (ending) => giveUp.abort(ending));

  const filling = lanes.use("review", { terminal, interruption, log }, async (lane) => {
    await checkOut(lane, await commitToRead(home, planning.revision));
    const folder = makeFormFolder(lane, "plan");
    const values = {
      REQUEST: requestForPrompt(folder, question.request),
      CONTEXT: question.context,
      RULES: planning.rules.trim(),
      HAS_REQUIREMENTS: question.requirements.length > 0,
      CHANGES: question.revision?.changes ?? "",
    };
    const template = readText(at(repo, TEMPLATE)) || bundledTemplate("plan.md.hbs");
    return askForForm(lane, {
      ...{ role: "plan", agents, choices, folder },
      form: question.revision?.form ?? blankPlan(question.requirements),
      prompt: (own) => fillTemplate(template, TEMPLATE, { ...values, ...own }).text,
      read: (text) => readPlanForm(text, question.requirements),
    });
  });
  const { reply, agent, usage } = await filling.finally(() => lanes.close());

  if (reply.kind === "answered") return { form: reply.answer, agent, usage };
  if (planning.interruption.aborted) throw new Interrupted();
  const ending: Ending | undefined = giveUp.signal.reason;
  if (ending) refuse(`${ending.message}\nNothing was written.`, ending.next);
  const why =
    reply.kind === "unusable" ? `twice left no usable plan: ${reply.problem}` : `could not finish: ${reply.reason}`;
  refuse(`${agent} ${why}. Nothing was written.`, `Its output is in ${log}\nA smaller or plainer request may help.`);
}
