// The review of an attempt. A reviewer's limit or outage is waited out, and the build is kept.
import { indented, oneLine, secondsSince } from "#core/text.ts";
import type { Review } from "../../../helpers/journal/types.ts";
import { addUsage, callAgent, noteFault } from "../agents.ts";
import { checksFor, INTERRUPTED, keepWaiting, type Result, type Run, type Task } from "../run.ts";
import { type AgentChoice, reviewers } from "../settings.ts";
import { askReviewer, type Subject } from "./ask.ts";
import { objections } from "./form.ts";

async function nextReviewer(run: Run, task: Task): Promise<AgentChoice | undefined> {
  for (;;) {
    const agent = run.roster.available(reviewers(run.backlog.prd, run.flags));
    if (agent) return task.interruption.aborted ? undefined : agent;
    task.setPhase("waiting");
    if (!(await keepWaiting(run, task))) return undefined;
  }
}

/** Gives nothing if the reviewer accepts the story. */
export async function reviewInRun(run: Run, task: Task, subject: Subject): Promise<Result | undefined> {
  const { story } = task;
  const review: Review = { agent: "", seconds: 0, criteria: [], findings: [] };
  let problem: string | undefined;
  for (;;) {
    const agent = await nextReviewer(run, task);
    if (!agent) return INTERRUPTED;
    task.setPhase("reviewing");
    const began = Date.now();
    const { controls, prd } = run.backlog;
    const question = { ...subject, story, controls, problem, timeoutSeconds: checksFor(run, story).timeoutSeconds };
    const reply = await run.lanes.use("review", task, (lane) =>
      askReviewer(lane, question, (call) => callAgent(run, lane, agent, call)),
    );
    Object.assign(review, {
      agent: agent.name,
      seconds: review.seconds + secondsSince(began),
      usage: addUsage(review.usage, reply.agent.usage),
    });
    task.event.review = review;
    const { open } = run.stories.get(story);
    if (open && review.usage) run.stories.update(story, { open: { ...open, reviewUsage: review.usage } });
    if (task.interruption.aborted) return INTERRUPTED;

    const choices = reviewers(prd, run.flags);
    if (reply.kind === "failed") {
      noteFault(run, agent, choices, reply.fault, reply.agent, began);
      continue;
    }
    run.roster.noteWork(agent, choices);
    if (reply.kind === "unusable") {
      if (problem)
        return {
          outcome: "unreviewed",
          reason: `the reviewer twice left no usable form: ${reply.problem}`,
          tail: reply.agent.tail,
        };
      problem = reply.problem;
      task.terminal.say(`  The review's form is unusable: ${problem}. Asking once more.`, "yellow");
      continue;
    }

    Object.assign(review, reply.answers);
    const reasons = objections(reply.answers).map(oneLine);
    if (reasons.length) return { outcome: "rejected", reason: `the reviewer sent it back\n${indented(reasons)}` };
    task.terminal.say(`  review ok: ${agent.name} found every criterion met`, "green");
    return undefined;
  }
}
