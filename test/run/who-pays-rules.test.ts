// Each rule of "What counts as an attempt" in docs/run.md, against the pure function that decides it.
import { describe, expect, test } from "vitest";
import { settingsOf } from "../../helpers/core/prd.ts";
import { TipHealth } from "../../helpers/run/queue/tip.ts";
import { advance } from "../../helpers/run/story.ts";
import { story } from "../support/loop.ts";

const WORK = { base: "tip", commit: "1234567890" };
const STORIES = [story(1), story(2)];
const ITERATION = { run: "run", lane: 1, attempt: 1, log: "log", began: 0, review: "never", earlier: [], facts: {} };

/** What becomes of the second story when its step ends with `event`. It has three attempts. */
function after(event, { stage = "proving", past, iteration, stories = STORIES, feature, tipState = "green" } = {}) {
  const before = {
    story: stories[1],
    stage: { name: stage, work: WORK },
    past: { attempts: 0, ...past },
    iteration: { ...ITERATION, ...iteration },
  };
  const prd = { feature, userStories: stories };
  const { state, effects } = advance(before, event, { prd, tip: "tip", tipState, now: 0 });
  return { ...state, entry: effects.find(({ kind }) => kind === "finish")?.entry };
}

const failure = (outcome, fields) => ({ kind: "failed", failure: { outcome, reason: "it went wrong", ...fields } });
const RED = failure("checks-failed");
const LAST = { past: { attempts: 2 } };
const BESIDE = { iteration: { earlier: ["US-001"] } };

test.for([
  ...["checks-failed", "uncommitted", "unfinished", "timeout", "refused", "rejected", "findings"].flatMap((outcome) => [
    [`${outcome} costs an attempt`, failure(outcome), {}, "ready", 1],
    [`${outcome} at the last attempt blocks`, failure(outcome), LAST, "blocking", 2],
  ]),
  ...["interrupted", "rate-limited", "outage", "agent-error"].map((outcome) => [
    `${outcome} costs nothing, and keeps the build`,
    ...[failure(outcome), LAST, "built", 2],
  ]),
  ["a question blocks at once", failure("blocked"), {}, "blocking", 0],
  ["a review that cannot be had blocks at once", failure("unreviewed"), {}, "blocking", 0],
  ["what only a person can fix blocks at once", failure("refused", { needsPerson: true }), {}, "blocking", 0],
  ["reaching a share of the budget is free", failure("uncommitted", { reachedShare: true }), LAST, "ready", 2],
  ["a failure while the tip has turned red is free", RED, { ...LAST, tipState: "turned red" }, "ready", 2],
  ["a tip that was red from the start blocks nothing", RED, { ...LAST, tipState: "red from the start" }, "built", 0],
  ["a conflict is free", failure("conflict"), { past: { conflicts: 4 } }, "ready", 0],
  ["a sixth conflict costs an attempt", failure("conflict"), { past: { conflicts: 5 } }, "ready", 1],
  ["a failure beside an earlier story is free", RED, BESIDE, "ready", 0],
  [
    "a failure beside an earlier story of a plan costs an attempt",
    RED,
    { ...BESIDE, feature: { requirements: ["It works"] } },
    "ready",
    1,
  ],
  ["a second failure beside an earlier story costs an attempt", RED, { ...BESIDE, past: { after: [] } }, "ready", 1],
  [
    "a backlog that names a dependency is believed, so a failure beside an earlier story costs an attempt",
    ...[RED, { ...BESIDE, stories: [...STORIES, story(3, { dependsOn: ["US-001"] })] }, "ready", 1],
  ],
])("%s", ([, event, situation, name, attempts]) => {
  expect(after(event, situation)).toMatchObject({ stage: { name, work: WORK }, past: { attempts } });
});

describe("a story that is done already", () => {
  const work = { base: "tip", commit: "tip", isAlreadyDone: true };

  test.for(["always", "doubt"])("is judged by the checks and the reviewer under %s", (review) => {
    const built = { kind: "built", work, isClaimed: true, note: "" };
    const proven = { kind: "proven", proven: { work, evidence: { findings: [] } } };
    expect(after(built, { stage: "building", iteration: { review } }).stage.name).toBe("proving");
    expect(after(proven, { iteration: { review } }).stage.name).toBe("reviewing");
  });

  test("costs an attempt if nobody can review it", () => {
    const built = { kind: "built", work, isClaimed: true, note: "" };
    expect(after(built, { stage: "building" })).toMatchObject({
      entry: { outcome: "no-change" },
      past: { attempts: 1 },
    });
  });
});

describe("a story whose own check later work broke", () => {
  const broke = (passes, stuckThreshold) => {
    const event = { kind: "broke", check: { command: "own", exitCode: 1 }, passes };
    const state = { story: story(1), stage: { name: "ready" }, past: { attempts: 0 } };
    return advance(state, event, { prd: { loop: { stuckThreshold } } }).state.stage.name;
  };

  test.for([
    [1, 1, "reopening"],
    [2, 1, "blocking"],
    [2, 3, "reopening"],
    [3, 3, "blocking"],
  ])("after %i passes, with stuckThreshold %i, is %s", ([passes, stuckThreshold, stage]) => {
    expect(broke(passes, stuckThreshold)).toBe(stage);
  });
});

describe("a tip that is red from the start", () => {
  const settings = settingsOf({});
  const redTip = (check) => {
    const tip = new TipHealth();
    tip.noteRed("tip", check, settings);
    return tip;
  };

  test("ends the run once one story has used its attempts", () => {
    const check = { command: "test", exitCode: 1 };
    const endingAt = (attempt) =>
      redTip(check).endingAfterAttempt(
        { story: "US-001", outcome: "checks-failed", attempt, checks: [check] },
        settings,
      );
    expect([redTip(check).endingAfterLook(settings), endingAt(2)]).toEqual([undefined, undefined]);
    expect(endingAt(3)).toMatchObject({ exitCode: 2, message: expect.stringContaining("stays open") });
  });

  test("ends it at once if the check hangs", () => {
    expect(redTip({ command: "test", timedOut: true }).endingAfterLook(settings)).toMatchObject({
      exitCode: 1,
      message: expect.stringContaining("No story could pass"),
    });
  });
});
