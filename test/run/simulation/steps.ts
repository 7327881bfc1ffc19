// Steps that take virtual time, and go wrong by chance. Their agents are called through the real pool.
import assert from "node:assert";
import { findStory, withStory } from "../../../helpers/core/prd.ts";
import { verdict } from "../../../helpers/core/verdict.ts";
import { failureOfBase, failureOfCheck } from "../../../helpers/run/checks/blame.ts";
import { Checker } from "../../../helpers/run/checks/checker.ts";
import { CheckSlots } from "../../../helpers/run/checks/slots.ts";
import { INTERRUPTED } from "../../../helpers/run/events.ts";
import { needsReview, stampOf } from "../../../helpers/run/proven.ts";
import { builders, reviewers } from "../../../helpers/run/settings.ts";

const RED = { command: "check", exitCode: 1, seconds: 1, tail: "red" };
const GREEN = { command: "check", exitCode: 0, seconds: 1 };

export function simulatedSteps(world, flags, interruption) {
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
        const piece = `${id} piece ${world.pieces.length} ${world.mishap(0.4) ? dice.oneOf(["broken", "left", "right", "left", "right"]) : "fine"}`;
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

  function refute(job, failure) {
    world.standing.delete(job.story.id);
    if (failure.outcome !== "conflict" || job.past.conflicts >= 5) world.atFault.add(job.story.id);
    return failure;
  }

  const slots = new CheckSlots(() => world.prd.loop.checkJobs);
  const orderFor = (commit) => ({ commit, commands: ["check"], timeoutSeconds: 9 });
  const checking = new Set();

  /** A check fails if its commit is broken, if the database is down, if another has its port, or by chance. */
  async function runInLane({ commit }, user) {
    const run = { hasPort: !world.sharesPort || !checking.size, wasDown: world.isDown };
    checking.add(run);
    assert(checking.size <= world.prd.loop.checkJobs, "too many checks run at once");
    await work(user, 200);
    checking.delete(run);
    // Two flakes in a row would fool any rule, so chance strikes a commit only once.
    const isFlake = !world.sharesPort && !world.flaked.has(commit) && world.mishap(0.1);
    if (isFlake) world.flaked.add(commit);
    if (isFlake || !run.hasPort || run.wasDown || world.isBroken(commit)) return { results: [RED] };
    world.green.add(commit);
    return { results: [GREEN] };
  }

  async function blame(checker, job, parent) {
    const ofBase = await failureOfBase(checker, job, parent, RED);
    return (
      ofBase ??
      refute(job, failureOfCheck(RED, world.isBrokenAlone(job.story.id) || job.redCheck ? undefined : "others"))
    );
  }

  async function prove(job, built) {
    await work(job, 40);
    if (world.mishap(0.05)) return failed(refute(job, { outcome: "conflict", reason: "it conflicts" }));
    const commit = commitOn(job.tip, job, built);
    const checker = new Checker(slots, runInLane, job);
    const run = await checker.settle(orderFor(commit));
    if (job.interruption.aborted) return failed(INTERRUPTED);
    if (run.failed) return { ...failed(await blame(checker, job, job.tip)), facts: { checks: run.results } };

    const evidence = { findings: world.mishap(0.3) ? [{ kind: "untested", file: "", detail: "" }] : [], wasRed: true };
    const stamp = stampOf(
      evidence,
      true,
      needsReview(job.review, job.story, { work: built, evidence }) ? evidence.findings.length : undefined,
    );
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
    if (reply.kind === "unusable") return failed(refute(job, { outcome: "unreviewed", reason: "" }));
    if (!reply.answer) refute(job, { outcome: "rejected" });
    else {
      world.approved.add(world.keyOf(id, ownPieces(job, proven.work), { userStories: [job.story] }));
      if (world.standing.has(id)) world.standing.set(id, "reviewed");
    }
    return {
      kind: "reviewed",
      answers: {
        criteria: [{ text: "It works", met: reply.answer, evidence: "" }],
        findings: proven.evidence.findings.map(() => ({ justified: true })),
      },
    };
  }

  const ended = (trial) => ({ kind: "trial-changed", trial });
  function green(parent, commit, { evidence, review }) {
    const stamp = stampOf(evidence, true, review?.findings.length);
    return ended({ parent, result: "green", candidate: { parent, commit, stamp, checks: [GREEN] } });
  }

  async function check(job, proven, { parent }) {
    await work(job, 40);
    if (world.mishap(0.03))
      return ended({
        parent,
        result: "refused",
        failure: refute(job, { outcome: "conflict", reason: "it conflicts" }),
      });
    const commit = commitOn(parent, job, proven.work);
    await job.report(ended({ parent, result: "checking", commit }));
    const run = await new Checker(slots, runInLane, job).runTwice(orderFor(commit));
    if (job.interruption.aborted) return ended();
    return run.failed ? ended({ parent, result: "red", commit, run }) : green(parent, commit, proven);
  }

  async function investigate(job, proven, { red }) {
    const { parent, commit } = red;
    assert(world.isOnBranch(parent), `${job.story.id} is judged on a commit that has not landed`);
    world.seen.add("investigation");
    const checker = new Checker(slots, runInLane, job);
    const run = await checker.repeatAlone(orderFor(commit), red.run);
    const failure = run.failed && (await blame(checker, job, parent));
    if (job.interruption.aborted) return ended();
    if (failure?.redBase) return failed(failure);
    return failure ? ended({ parent, result: "refused", failure }) : green(parent, commit, proven);
  }

  async function checkTip(_, { tip }) {
    const user = { interruption, log: "", priority: 0, terminal: { print() {}, warn() {} }, setPhase() {} };
    return { failed: (await new Checker(slots, runInLane, user).settle(orderFor(tip))).failed, flakes: [] };
  }

  async function tryChange(_, { tip, controls }) {
    const commit = world.commit([...world.piecesOf(tip), `main piece ${world.commits.size} fine`], controls.prd, tip);
    const { failed } = await checkTip(undefined, { tip: commit });
    if (failed || interruption.aborted) return { kind: "refused", message: "" };
    return { kind: "green", candidate: { parent: tip, commit, checks: [GREEN] } };
  }

  return {
    tryChange,
    run: (step, job) => ({ build, prove, review, check, investigate })[step.name](job, step.work ?? step.proven, step),
    checkTip,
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
