// When a failed check is run again.
import { expect, test } from "vitest";
import { Checker } from "../../../helpers/run/checks/checker.ts";
import { CheckSlots } from "../../../helpers/run/checks/slots.ts";

const GREEN = { command: "test", exitCode: 0 };
const RED = { command: "test", exitCode: 1 };
const OTHER_RED = { command: "lint", exitCode: 1 };
const TIMED_OUT = { command: "test", timedOut: true };

test.for([
  ["a pass is not repeated", [GREEN], undefined, 0],
  ["a time-out is not repeated", [TIMED_OUT], TIMED_OUT, 0],
  ["a failure counts once it has been repeated", [RED, RED], RED, 0],
  ["a failure and then a pass is a flake", [RED, GREEN], undefined, 1],
  ["checks that fail in turns are given up on", [RED, OTHER_RED, RED, OTHER_RED], OTHER_RED, 0],
])("%s", async ([, results, failure, flakes]) => {
  const terminal = { print() {}, warn() {} };
  const user = { terminal, interruption: new AbortController().signal, log: "a.log", priority: 0, setPhase() {} };
  const checker = new Checker(new CheckSlots(() => 1), async () => ({ results: [results[checker.runs - 1]] }), user);
  const { failed } = await checker.settle({ commit: "1234567890", commands: ["lint", "test"] });
  expect([failed, checker.runs, checker.flakes.length]).toEqual([failure, results.length, flakes]);
});
