// A second agent judges the story against its criteria.

import { oneLine } from "../../core/text.ts";
import { recordFollowUps } from "../../history/follow-ups.ts";
import type { StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import type { Job } from "../ports.ts";
import type { Proven } from "../proven.ts";
import { reviewedRange } from "../proven.ts";
import { reviewers } from "../settings.ts";
import type { StepContext } from "./context.ts";
import { objections } from "./review-form.ts";
import { askReviewer } from "./reviewer.ts";

export async function review(context: StepContext, job: Job, proven: Proven): Promise<StepResult> {
  const { lanes, flags, alwaysRewritten: rewrittenByChecks } = context;
  const { story, controls, tip, past } = job;
  let name = "";
  const reply = await lanes.use("review", job, (lane) =>
    askReviewer(
      lane,
      {
        ...reviewedRange(story, proven),
        story,
        evidence: proven.evidence,
        controls,
        tip,
        rejection: past.rejection,
        rewrittenByChecks,
      },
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
  const answers = reply.answer;
  if (objections(answers).length) return { kind: "reviewed", answers };

  job.terminal.print(`  review ok: ${name} found every criterion met`, "green");
  for (const { text } of answers.concerns ?? []) job.terminal.print(`  its concern: ${oneLine(text)}`, "yellow");
  const noticed = (answers.concerns ?? []).filter(({ rule }) => !rule).map(({ text }) => oneLine(text));
  recordFollowUps(context.home.root, controls.prd.branchName, story.id, noticed.join("\n"));
  return { kind: "reviewed", answers };
}
