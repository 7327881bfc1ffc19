// @module-tag slow
import { expect, test } from "vitest";
import { afterDuration, atTime } from "../../cli/flags/deadline.ts";
import { expectExit } from "../loop/scenario.ts";
import { limitedFor } from "../support/agent-events.ts";
import { createRun } from "../support/run.ts";

test("a deadline starts nothing new, and ends a wait", async (context) => {
  const run = createRun(context, { stories: 2, builds: [limitedFor(3000)] });
  expectExit(await run.cli("run", "--until", "2001-01-01T07:00"), 1, "The deadline has come");
  context.expect(run.log()).toEqual([]);
  expectExit(await run.cli("run", "--for", "3s"), 1, "The deadline has come");
  context.expect(run.events("run-end").map(({ reason }) => reason)).toEqual(["deadline", "deadline"]);
});

test("a deadline is a length of time, or the next such time of day", () => {
  const now = new Date(2030, 0, 31, 22, 30).getTime();
  expect(["6h", "1h30m", "90 min"].map((text) => (afterDuration(text, now) - now) / 60_000)).toEqual([360, 90, 90]);
  expect(
    ["07:00", "7am", "23:15", "12am", "2030-02-01T01:00"].map((text) => (atTime(text, now) - now) / 60_000),
  ).toEqual([510, 510, 45, 90, 150]);
  for (const text of ["6", "-1h", "soon", "0s", "3 apples"])
    expect(() => afterDuration(text), text).toThrow("with its unit");
  for (const text of ["7", "25:00", "07:60", "13pm", "tomorrow"])
    expect(() => atTime(text), text).toThrow("such as 07:00");
});
