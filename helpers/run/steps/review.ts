// A second agent judges the story against its criteria.

import type { StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import type { Job } from "../ports.ts";
import type { Proven } from "../proven.ts";
import { reviewers } from "../settings.ts";
import type { StepContext } from "./context.ts";
import { objections } from "./review-form.ts";
import { askReviewer } from "./reviewer.ts";

export async function review(
  { lanes, flags }: StepContext,
  job: Job,
  { work, evidence, candidate }: Proven,
): Promise<StepResult> {
  const { story, controls } = job;
  const range = candidate ? { base: candidate.parent, commit: candidate.commit } : work;
  let name = "";
  const reply = await lanes.use("review", job, (lane) =>
    askReviewer(
      lane,
      { base: range.base, commit: range.commit, story, evidence, controls },
      {
        agents: job.agents,
        choices: reviewers(controls.prd, flags),
        onWait: (wait) => job.setPhase("waiting", wait),
        onStart: () => job.setPhase("reviewing"),
        onEnd(agent, seconds, usage) {
          name = agent.name;
          return job.report({ kind: "agent-ended", role: "review", agent: name, seconds, usage });
        },
      },
    ),
  );

  if (reply.kind === "stopped") return { kind: "failed", failure: { ...INTERRUPTED, reason: reply.reason } };
  if (reply.kind === "unusable") {
    const reason = `the reviewer twice left no usable form: ${reply.problem}`;
    return { kind: "failed", failure: { outcome: "unreviewed", reason, tail: reply.tail } };
  }
  if (!objections(reply.answer).length) job.terminal.print(`  review ok: ${name} found every criterion met`, "green");
  return { kind: "reviewed", answers: reply.answer };
}
