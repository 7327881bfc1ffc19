import { expect, test } from "vitest";
import { createRun } from "./run.ts";

test.for([
  ["await never", "never"],
  ["pause here", "go-here"],
  ["landed US-009", "US-009 to land"],
  ["linger() { true & }; hang", "a signal"],
])("a script that gives up at `%s` goes no further, and fails its test", async ([wait, what], context) => {
  const hooks = [];
  const run = createRun({ ...context, onTestFinished: (hook) => hooks.push(hook) });
  const [removeSandbox, checkScripts] = hooks;
  context.onTestFinished(removeSandbox);
  await run.run("sh", ["-c", `. "$STAGE/vocabulary"; ${wait}; signal went-on`], { env: { MOST_TRIES: "1" } });

  expect(run.exists("../stage/went-on")).toBe(false);
  expect(checkScripts).toThrow(`gave up waiting for ${what}.`);
});
