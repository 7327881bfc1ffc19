// Steps that take virtual time, and go wrong by chance. Their agents are called through the real pool.
import assert from "node:assert";
import { findStory, withStory } from "../../../helpers/core/prd.ts";
import { verdict } from "../../../helpers/core/verdict.ts";
import { INTERRUPTED } from "../../../helpers/run/events.ts";
import { needsReview, stampOf } from "../../../helpers/run/proven.ts";
import { builders, reviewers } from "../../../helpers/run/settings.ts";

const RED = { command: "check", exitCode: 1, seconds: 1, tail: "red" };
const GREEN = { command: "check", exitCode: 0, seconds: 1 };

export function simulatedSteps(world, flags) {
  const { dice, clock } = world;
  const running = new Set();
  let spent = 0;
  const failed = (failure) => ({ kind: "failed", failure });
  const work = (job, most) => clock.sleep(dice.upTo(most), job.interruption);
  const ownPieces = (job, { commit, draft }) =>
    world.piecesOf(draft ?? commit).filter((piece) => piece.startsWith(job.story.id));

  /** Gives what a real agent's result has, and whether it got to the end of its task. */
  async function runAgent(job, role, agent) {
    const cap = { usd: Number(agent.runner.args[1] ?? 0) };
    running.add(cap);
    const left = job.controls.prd.loop.budgetUsd - spent;
    if (cap.usd)
      assert([...running].reduce((sum, { usd }) => sum + usd, 0) <= left + 0.001, "the caps exceed the budget");
    await work(job, 600);
    running.delete(cap);

    const namedFault = world.mishap(0.12) ? dice.oneOf(["limit", "limit", "outage", "setup", "login"]) : undefined;
    const wanted = namedFault ? 0 : dice.upTo(6) / 10;
    const costUsd = agent.name === "claude" ? Math.min(wanted, cap.usd || Infinity) : 0;
    const isCutOff = cap.usd > 0 && wanted >= cap.usd;
    const isDone = !namedFault && !isCutOff && !job.interruption.aborted;
    spent += costUsd;
    await job.report({ kind: "agent-ended", role, agent: agent.name, seconds: 1, usage: { costUsd } });
    const symptoms = {
      exitCode: isDone ? 0 : 1,
      namedFault,
      errorEvent: "",
      lastLines: "",
      sentFinalEvent: true,
      given: "",
    };
    return { symptoms, usage: { costUsd }, tail: "", timedOut: false, isDone };
  }

  async function build(job, earlier) {
    const { id } = job.story;
    if (job.tip === world.tip && !world.requests.length) world.meddledWith.delete(id);
    await work(job, 100);
    if (world.mishap(0.01)) throw new Error("A simulated set-up failed.");
    const reply = await job.agents.call({
      role: "build",
      choices: builders(job.controls.prd, flags),
      interruption: job.interruption,
      async run(agent) {
        assert(!world.standing.has(id), `${id} was built again, and nothing had spoken against its work`);
        const kept = [...world.piecesOf(job.tip), ...(earlier ? ownPieces(job, earlier) : [])];
        world.lanes.set(job.lane, { tip: job.tip, pieces: kept, status: "todo" });
        await job.report({ kind: "agent-started", tip: job.tip, work: earlier, facts: { agent: agent.name } });
        const lane = world.lanes.get(job.lane);
        const piece = `${id} piece ${world.pieces.length}`;
        world.pieces.push(piece);
        lane.pieces.push(piece);
        const result = await runAgent(job, "build", agent);
        if (result.isDone) lane.status = world.mishap(0.15) ? dice.oneOf(["blocked", "todo"]) : "passed";
        if (result.isDone && lane.status !== "passed") world.atFault.add(id);
        if (lane.status === "passed" && !world.meddledWith.has(id)) world.standing.set(id, "built");
        return result;
      },
      async read() {
        await clock.sleep(dice.upTo(30));
        const found = collect(world, job.lane);
        const isComplete = found.status !== "todo";
        return { answer: found, isComplete, acted: true, claimed: isComplete };
      },
    });
    if (reply.kind !== "answered") return failed(INTERRUPTED);
    const { answer, fault, reachedShare } = reply;
    const judged = verdict({ status: answer.status, fault, timedOut: false, hasWork: true });
    const failure = job.interruption.aborted
      ? INTERRUPTED
      : judged.outcome === "passed"
        ? undefined
        : { ...judged, reachedShare };
    return { kind: "built", ...answer, failure };
  }

  function commitOn(parent, job, ofWork) {
    const { pieces, prd } = world.commits.get(parent);
    const passed = withStory(prd, { ...findStory(prd, job.story.id), status: "passed" });
    const commit = world.commit([...new Set([...pieces, ...ownPieces(job, ofWork)])], passed, parent);
    Object.assign(world.commits.get(commit), {
      story: job.story.id,
      key: world.keyOf(job.story.id, ownPieces(job, ofWork), { userStories: [job.story] }),
      mode: job.review,
    });
    return commit;
  }

  function refute(job, outcome) {
    world.standing.delete(job.story.id);
    if (outcome !== "conflict" || job.past.conflicts >= 5) world.atFault.add(job.story.id);
    return { outcome, reason: `simulated ${outcome}` };
  }

  async function prove(job, built) {
    await work(job, 300);
    if (job.interruption.aborted) return failed(INTERRUPTED);
    if (world.mishap(0.15)) return failed(refute(job, dice.oneOf(["checks-failed", "conflict"])));
    const evidence = { findings: world.mishap(0.3) ? [{ kind: "untested", file: "", detail: "" }] : [], wasRed: true };
    const commit = commitOn(job.tip, job, built);
    world.green.add(commit);
    const stamp = stampOf(evidence, true, needsReview(job.review, built, evidence));
    return {
      kind: "proven",
      proven: { work: built, evidence, candidate: { parent: job.tip, commit, stamp, checks: [GREEN] } },
    };
  }

  async function review(job, proven) {
    const { id } = job.story;
    const reply = await job.agents.call({
      role: "review",
      choices: reviewers(job.controls.prd, flags),
      interruption: job.interruption,
      run(agent) {
        assert.notEqual(world.standing.get(id), "reviewed", `${id} was reviewed again`);
        return runAgent(job, "review", agent);
      },
      async read({ isDone }) {
        if (!isDone || world.mishap(0.1)) return { problem: "it is blank", acted: false, claimed: false };
        return { answer: !world.mishap(0.15), isComplete: true, acted: true, claimed: true };
      },
    });
    if (reply.kind === "stopped") return failed(INTERRUPTED);
    if (reply.kind === "unusable") return failed(refute(job, "unreviewed"));
    if (!reply.answer) refute(job, "rejected");
    else {
      world.approved.add(world.keyOf(id, ownPieces(job, proven.work), { userStories: [job.story] }));
      if (world.standing.has(id)) world.standing.set(id, "reviewed");
    }
    return {
      kind: "reviewed",
      answers: { criteria: [{ text: "It works", met: reply.answer, evidence: "" }], findings: [] },
    };
  }

  async function check(job, proven, parent) {
    const ended = (trial) => ({ kind: "trial-changed", trial });
    await work(job, 40);
    const commit = commitOn(parent, job, proven.work);
    await job.report(ended({ parent, result: "checking", commit }));
    await work(job, 300);
    if (job.interruption.aborted) return ended();
    if (world.mishap(0.15))
      return ended({ parent, result: "red", failure: refute(job, "conflict"), facts: { checks: [RED] } });
    world.green.add(commit);
    const stamp = stampOf(proven.evidence, true, proven.review !== undefined);
    return ended({ parent, result: "green", candidate: { parent, commit, stamp, checks: [GREEN] } });
  }

  return {
    run: (step, job) => ({ build, prove, review, check })[step.name](job, step.work ?? step.proven, step.parent),
    checkTip: () => clock.sleep(dice.upTo(200)).then(() => ({})),
  };
}

export function collect(world, lane) {
  const { tip, pieces, status } = world.lanes.get(lane);
  return {
    work: { base: tip, commit: world.commit([...pieces], undefined, tip) },
    isClaimed: status === "passed",
    note: "",
    status,
  };
}
