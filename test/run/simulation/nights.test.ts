// Thousands of nights with the real coordinator, stages and agent pool, on a virtual clock and with no processes.
import assert from "node:assert";
import { expect, test } from "vitest";
import { readyStories } from "../../../helpers/core/decide.ts";
import { Coordinator } from "../../../helpers/run/coordinator.ts";
import { Ledger } from "../../../helpers/run/ledger.ts";
import { afterCrash } from "../../../helpers/run/story.ts";
import { withVirtualClock } from "./clock.ts";
import { collect, simulatedSteps } from "./steps.ts";
import { World } from "./world.ts";

// RALPH_NIGHTS asks for a longer search, and RALPH_SEED for one backlog alone.
const BACKLOGS = Number(process.env.RALPH_NIGHTS ?? 1) * 1000;
const SEEDS = process.env.RALPH_SEED
  ? [Number(process.env.RALPH_SEED)]
  : Array.from({ length: BACKLOGS }, (_, seed) => seed);
const LONGEST_NIGHT_MS = 600_000;
const NEVER = new Promise(() => {});

async function recover(world, storage) {
  const ledger = new Ledger(world.states(), storage);
  for (const state of ledger.all()) {
    const { stage, iteration, story } = state;
    // An answer that a crash took before it reached the disk is the one thing that is asked for again.
    if (stage.name === "reviewing" && world.standing.has(story.id)) world.standing.set(story.id, "built");
    const collected = stage.name === "building" ? collect(world, iteration.lane) : undefined;
    const hasLanded = world.isOnBranch((stage.trial?.candidate ?? stage.candidate)?.commit ?? "none");
    if (iteration || hasLanded) await ledger.commit(afterCrash(state, { collected, hasLanded }));
  }
  return ledger;
}

function assertProven(world, commit) {
  const { story, key, mode, pieces } = world.commits.get(commit);
  assert(world.green.has(commit) && !world.isBroken(commit), `${story} landed unchecked`);
  if (!story) return void world.seen.add("merge");
  assert.equal(key, world.keyOf(story, JSON.parse(key)[1]), `${story} landed as it was before an edit`);
  assert.equal(
    world.prd.userStories.find(({ id }) => id === story)?.status,
    "todo",
    `${story} landed, and was not open`,
  );
  assert(mode !== "always" || world.approved.has(key), `${story} landed with no review`);
  assert(
    world.piecesOf(world.tip).every((piece) => pieces.includes(piece)),
    `${story} undid other work`,
  );
  world.standing.delete(story);
}

function assertNothingLost(world) {
  const stored = world
    .states()
    .flatMap(({ stage, iteration }) => [
      ...(stage.work ? world.piecesOf(stage.work.commit) : []),
      ...(stage.name === "building" ? world.lanes.get(iteration.lane).pieces : []),
    ]);
  const kept = new Set([
    ...stored,
    ...[world.tip, ...world.parked.values()].flatMap((commit) => world.piecesOf(commit)),
  ]);
  assert.deepEqual(
    world.pieces.filter((piece) => !kept.has(piece)),
    [],
    "work was lost",
  );
}

function silentOutput(world, ledger, branch) {
  const terminal = { print() {}, warn() {} };
  return {
    terminal,
    openLane: () => ({ terminal, log: "", phases: {}, setPhase() {}, wait() {}, close() {} }),
    announce() {},
    announceSetback() {},
    announceRedTip: () => world.seen.add("red tip"),
    show(waits) {
      const lanes = ledger.all().flatMap(({ iteration }) => iteration?.lane ?? []);
      assert(new Set(lanes).size === lanes.length && lanes.length <= world.prd.loop.jobs, "the lanes are overfull");
      for (const { id } of readyStories(branch.snapshot.controls.prd.userStories))
        assert(ledger.isRunning(id) || waits.get(id), `${id} waits for no reason`);
    },
  };
}

/** Gives the reason for which the run ended, or "crash". */
async function spendNight(world, number) {
  const { dice, clock } = world;
  const flags = {
    stories: [],
    push: dice.chance(0.3),
    land: !world.mishap(0.05),
    maxIterations: world.mishap(0.1) ? dice.upTo(4) : undefined,
  };
  const signal = new AbortController();
  let writesLeft = world.mishap(0.5) ? dice.upTo(120) : Infinity;
  let [reason, failure] = [];
  const effect = async () => {
    if (--writesLeft <= 0) reason ??= "crash";
    await (reason ? NEVER : dice.chance(0.1) && clock.sleep(dice.upTo(50)));
  };
  Object.assign(world, { isStopRequested: false, isDown: false });
  if (world.mishap(0.1)) setTimeout(() => signal.abort("SIGINT"), dice.upTo(3000));
  while (world.mishap(0.6)) setTimeout(() => world.meddle(), dice.upTo(3000));

  // The coordinator would take a failed assertion for an error of the night's, and may have an ending already.
  const watch = (port, name) => {
    const act = port[name].bind(port);
    port[name] = (...args) =>
      (async () => act(...args))().catch((error) => {
        if (!error.message.startsWith("A simulated")) failure = error;
        throw error;
      });
  };

  const night = async () => {
    const ledger = await recover(world, world.storage(effect));
    const branch = world.branch(effect, (commit) => assertProven(world, commit));
    const output = silentOutput(world, ledger, branch);
    const steps = simulatedSteps(world, flags, signal.signal);
    for (const [port, name] of [
      [steps, "run"],
      [branch, "land"],
      [ledger, "apply"],
      [output, "show"],
    ])
      watch(port, name);
    const ports = { branch, output, steps, mailbox: world.mailbox(), interruption: signal.signal };
    const { ending } = await new Coordinator(ports, ledger, flags, `run-${number}`).run();
    assert(ending.reason !== "error" || /^A simulated| waits on /.test(ending.message), ending.message);
    assert.deepEqual(
      ledger.all().filter(({ iteration }) => iteration),
      [],
      "an iteration was left open",
    );
    reason = ending.reason;
  };
  night().catch((error) => {
    failure = error;
  });
  assert(await clock.runUntil(() => reason || failure, LONGEST_NIGHT_MS), "the night did not end");
  if (failure) throw failure;
  clock.dropTimers();
  if (reason === "crash") world.noteStages("crash");
  assertNothingLost(world);
  return reason;
}

async function playBacklog(seed, clock, seen) {
  const world = new World(seed, clock, seen);
  let nights = 0;
  while (nights < 3) seen.add(await spendNight(world, nights++));

  // With no more mishaps, running it again is the recovery.
  Object.assign(world, { isCalm: true, heldBy: undefined, dirtyStory: undefined });
  world.commitAsUser("fine");
  let reason = "budget";

  while (reason === "budget" && nights < 30) reason = await spendNight(world, nights++);
  assert(["complete", "needs-person"].includes(reason), `a calm night ended as ${reason}`);

  for (const { id, status } of world.prd.userStories) {
    assert(status !== "blocked" || world.atFault.has(id), `${id} was blocked through no fault of its own`);
    const passes = world.journal.filter(({ story, outcome }) => story === id && outcome === "passed");
    const landings = [...world.commits].filter(([commit, { story }]) => story === id && world.isOnBranch(commit));
    assert.equal(landings.length, status === "passed" ? 1 : 0, `${id} is ${status}`);
    assert(passes.length <= landings.length, `the journal has a pass of ${id} that never landed`);
  }
  return nights;
}

test(
  "nothing lands unchecked, no finished step is paid for twice, no work is lost, and every night ends",
  async () => {
    const seen = new Set();
    let nights = 0;
    await withVirtualClock(async (clock) => {
      for (const seed of SEEDS) {
        nights += await playBacklog(seed, clock, seen).catch((error) => {
          throw new Error(`With RALPH_SEED=${seed}: ${error.message}`, { cause: error });
        });
      }
    });
    if (process.env.RALPH_SEED) return;

    const stages = ["ready", "preparing", "building", "proving", "proven", "reviewing", "queued", "blocking"];
    const endings = [
      "complete",
      "needs-person",
      "budget",
      "signal",
      "stop-requested",
      "login",
      "wait-limit",
      "checks",
      "proven",
      "error",
    ];
    expect([...seen]).toEqual(
      expect.arrayContaining([
        ...endings,
        "red tip",
        "investigation",
        "merge",
        ...stages.flatMap((stage) => [`crash ${stage}`, `edit ${stage}`]),
      ]),
    );
    expect(nights).toBeGreaterThanOrEqual(4 * BACKLOGS);
  },
  BACKLOGS * 180,
);
