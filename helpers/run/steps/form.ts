// Having an agent fill in a form, in a lane whose changes are thrown away. Code then decides what follows.

import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { AgentRole } from "../../agents/budget.ts";
import { addUsage } from "../../agents/budget.ts";
import type { AgentChoice } from "../../agents/chosen.ts";
import { WITHOUT_SHARED_MEMORY } from "../../agents/instructions.ts";
import type { AgentPool, Reply } from "../../agents/pool.ts";
import { at } from "../../core/context.ts";
import type { Usage } from "../../core/events.ts";
import { makeFolder, makeRunsFolder, readText } from "../../core/files.ts";
import { duration } from "../../core/text.ts";
import type { Problem } from "../../plan/json-form.ts";
import { NO_STORY, startAgent } from "../lanes/agent.ts";
import type { Lane } from "../lanes/index.ts";

export interface FormTask<Answer> {
  role: AgentRole;
  agents: AgentPool;
  choices: AgentChoice[];
  form: object;
  /** A whole path, from `makeFormFolder`. */
  folder: string;
  /** `problem` is what was wrong with the form the last time. */
  prompt(values: { VERDICT_FILE: string; PROBLEM: string }): string;
  read(text: string): Answer | Problem;
  env?: NodeJS.ProcessEnv;
}

export interface Filled<Answer> {
  reply: Reply<Answer>;
  /** The last agent that was started, and what all the calls used. */
  agent: string;
  usage?: Usage;
}

const LONGEST_PASTED_REQUEST = 30_000;

/** No other agent can know this name, so no form can be waiting there. Git does not ignore it, or gemini would not read it. */
export function makeFormFolder(lane: Lane, role: AgentRole): string {
  const folder = at(lane, `ralph-${role}-${randomBytes(6).toString("hex")}`);
  makeFolder(folder);
  return folder;
}

/** A form that does not validate goes back once, as the agent left it. */
export async function askForForm<Answer extends object>(lane: Lane, task: FormTask<Answer>): Promise<Filled<Answer>> {
  const { role, folder } = task;
  const { timeoutSeconds } = lane.settings;
  const [promptFile, formFile] = [`${folder}/prompt.md`, `${folder}/verdict.json`];
  const given = `${JSON.stringify(task.form, null, 2)}\n`;
  let [agent, usage, before]: [string, Usage | undefined, string] = ["", undefined, given];
  const hasAnswered = (): boolean => readText(formFile) !== before;

  const reply = await task.agents.call<Answer>({
    role,
    choices: task.choices,
    interruption: lane.interruption,
    async run(chosen, problem) {
      if (problem) lane.terminal.print(`The form is unusable: ${problem}. Asking once more.`, "yellow");
      makeRunsFolder(lane.root);
      makeFolder(folder);
      before = (problem && readText(formFile)) || given;
      writeFileSync(formFile, before);
      writeFileSync(promptFile, task.prompt({ VERDICT_FILE: formFile, PROBLEM: problem ?? "" }));
      const env = {
        ...WITHOUT_SHARED_MEMORY,
        RALPH_ROLE: role,
        RALPH_VERDICT: formFile,
        RALPH_BRIEF: promptFile,
        ...task.env,
      };
      const result = await startAgent(lane, chosen, { promptFile, story: NO_STORY, timeoutSeconds, env, hasAnswered });
      [agent, usage] = [chosen.name, addUsage(usage, result.usage)];
      return result;
    },
    async read({ symptoms, timedOut }) {
      const answer = hasAnswered()
        ? task.read(lane.secrets.maskKnown(readText(formFile)))
        : { problem: "it was left as it was" };
      // An agent whose program fails says nothing of the question, however far it got.
      const acted = hasAnswered() && !symptoms.exitCode && !symptoms.errorEvent;
      if (!("problem" in answer)) return { answer, isComplete: true, acted, claimed: true };
      const problem = timedOut
        ? `the agent ran out of its timeoutSeconds, ${duration(timeoutSeconds)}`
        : answer.problem;
      return { problem, acted: acted || timedOut, claimed: false };
    },
  });
  return { reply, agent, usage };
}

/** Some agents take the prompt as one argument, which has a limit. So a long request is pointed to. */
export function requestForPrompt(folder: string, request: string): string {
  if (Buffer.byteLength(request) <= LONGEST_PASTED_REQUEST) return request.replace(/^/gm, "> ");
  writeFileSync(`${folder}/request.md`, request);
  return `It is too long to show here. Read all of it in \`${folder}/request.md\`.`;
}
