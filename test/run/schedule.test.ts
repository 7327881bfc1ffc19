import { expect, test } from "vitest";
import { rounds, schedule } from "../../helpers/run/schedule.ts";
import { story } from "../support/loop.ts";

const stories = [story(1), story(2), story(3, { dependsOn: ["US-001"] }), story(4)];

test.for([
  ["as many as there are lanes", [], {}, ["US-001", "US-002", "US-003"], "all 3 lanes are busy"],
  [
    "past one that waits for an earlier story",
    ["US-001"],
    { "US-002": { after: ["US-001"] } },
    ["US-003", "US-004"],
    "it failed beside US-001",
  ],
  ["one whose earlier story has ended", ["US-001"], { "US-002": { after: ["US-009"] } }, ["US-002", "US-003"], "busy"],
  ["one that has conflicted once", ["US-001"], { "US-002": { conflicts: 1 } }, ["US-002", "US-003"], "busy"],
  [
    "nothing while one must wait to run alone",
    ["US-001"],
    { "US-002": { conflicts: 2 } },
    [],
    "once the lanes are empty",
  ],
  [
    "one that runs alone, once the lanes are empty",
    [],
    { "US-001": { conflicts: 2 } },
    ["US-001"],
    "US-001 has conflicted twice",
  ],
  ["nothing beside one that runs alone", ["US-001"], { "US-001": { conflicts: 2 } }, [], "runs alone"],
])("the scheduler starts %s, and says why each other story waits", ([, running, pasts, started, firstReason]) => {
  const open = [1, 2, 3, 4].map((number) => story(number));
  const stateOf = ({ id }) => ({
    stage: { name: "ready" },
    past: { ...pasts[id] },
    iteration: running.includes(id) ? { lane: 1 } : undefined,
  });
  const states = new Map(open.map((one) => [one.id, stateOf(one)]));

  const { starts, waits } = schedule({ open, states, jobs: 3, buildsLeft: 9, obstacle() {}, builderObstacle() {} });
  expect(starts.map(({ story }) => story.id)).toEqual(started);
  expect([...running, ...started, ...waits.keys()].sort()).toEqual(open.map(({ id }) => id));
  expect([...waits.values()][0].reason).toContain(firstReason);
});

test("rounds follow the dependencies", () => {
  expect(rounds(stories, () => true).map((round) => round.map(({ id }) => id))).toEqual([
    ["US-001", "US-002", "US-004"],
    ["US-003"],
  ]);
});
