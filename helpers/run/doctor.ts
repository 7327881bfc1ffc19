// What the doctor tries in a lane of its own.

import { writeFileSync } from "node:fs";
import type { AgentChoice } from "../agents/chosen.ts";
import { poolWithoutWaits } from "../agents/pool.ts";
import type { Fault } from "../core/blame.ts";
import { failedCheck, runChecks } from "../core/checks.ts";
import { at } from "../core/context.ts";
import { makeRunsFolder } from "../core/files.ts";
import { BRIEF } from "../core/paths.ts";
import { commandLine, presetOf } from "../core/runner.ts";
import { indentedText } from "../core/text.ts";
import { refuse } from "../core/user-error.ts";
import { describeFailure } from "../core/verdict.ts";
import { INCLUDE_FILE } from "../git/worktree-include.ts";
import { NO_STORY, startAgent } from "./lanes/agent.ts";
import type { Lane } from "./lanes/index.ts";

const QUESTION = "This is a test of the connection. Use no tool and change nothing. Reply with one word: ready\n";
const CALL_SECONDS = 120;

export async function tryChecks(lane: Lane, checks: string[]): Promise<void> {
  const failed = failedCheck(await runChecks(lane, checks, lane.settings.timeoutSeconds, lane.log));
  if (!failed) return;
  refuse(
    `Before any story, ${describeFailure(failed)}.`,
    `Fix it, unless the first story is meant to. If it passes in your checkout, it needs something that is not committed: list that file in ${INCLUDE_FILE}, or make it in loop.setup in prd.json.`,
  );
}

function explain(fault: Fault, { name, runner }: AgentChoice): [cause: string, remedy: string] {
  const login = presetOf(runner)?.login;
  const byHand = `Try it by hand, and fix it or its runner in prd.json: ${commandLine([runner.command, ...runner.args])}`;
  const explanations: Record<Fault, [string, string]> = {
    login: [`${name} is not logged in.`, login ? `Log in: ${login}` : "Log in to it, then run this again."],
    credit: [
      `The account of ${name} has no credit.`,
      "Add credit, or choose another agent with --rebuild-meta --agent.",
    ],
    limit: [`${name} is at a rate or usage limit.`, "A run waits for that to lift. loop.fallbacks names a stand-in."],
    outage: [`${name} cannot reach its provider.`, "Check the network and the provider's status, then run this again."],
    setup: [`${name} failed, or said nothing.`, byHand],
    story: [`${name} failed.`, byHand],
  };
  return explanations[fault];
}

export async function tryAgent(lane: Lane, agent: AgentChoice): Promise<void> {
  lane.terminal.print(`  Making one tiny call to ${agent.name}, which your account pays for. --no-call leaves it out.`);
  makeRunsFolder(lane.root);
  writeFileSync(at(lane, BRIEF), QUESTION);
  const call = { promptFile: BRIEF, story: NO_STORY, timeoutSeconds: CALL_SECONDS, env: { RALPH_ROLE: "doctor" } };
  const reply = await poolWithoutWaits(lane.terminal, lane.settings).call({
    role: "doctor",
    choices: [agent],
    interruption: lane.interruption,
    run: (chosen) => startAgent(lane, chosen, call),
    read: async () => ({ answer: undefined, isComplete: false, acted: false, claimed: false }),
  });
  if (reply.kind !== "answered") return;
  const { fault } = reply;
  const { timedOut, tail } = reply.result;
  if (timedOut) {
    refuse(
      `${agent.name} did not end in ${CALL_SECONDS} seconds.`,
      "It may be waiting for a person. Start it once by hand.",
    );
  }
  if (!fault) return;
  const [cause, remedy] = explain(fault, agent);
  refuse(tail ? `${cause}\n${indentedText(tail)}` : cause, remedy);
}
