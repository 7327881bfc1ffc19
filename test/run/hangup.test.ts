// @module-tag slow
import { join } from "node:path";
import { spawn } from "node-pty";
import { describe, test } from "vitest";
import { BIN, createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";

/** Types a command into a shell in a real terminal, waits for the agent, and closes the terminal. */
async function closeTerminalOn(context, command) {
  const run = createRun(context, { tools: ["bash", "nohup"], stories: 2, builds: { "US-001": ["pause; finish"] } });
  const terminal = spawn(join(run.bin, "bash"), ["--norc", "-i"], { cwd: run.root, env: { ...run.env, BIN } });
  const closed = new Promise((resolve) => terminal.onExit(resolve));
  terminal.write(`${command}\r`);
  await until(() => run.exists("../stage/at-US-001"), "the agent");
  terminal.kill("SIGHUP");
  await closed;
  return run;
}

describe.concurrent("a closed terminal", () => {
  test("does not end a run under nohup", async (context) => {
    const run = await closeTerminalOn(context, 'nohup node "$BIN" run &');
    run.release("US-001");
    await until(() => !run.exists(".ralph/.lock"), "the end of the run");
    context.expect([run.events("run-end")[0].reason, run.landed()]).toEqual(["complete", ["US-001", "US-002"]]);
  });

  test.for(['node "$BIN" run', 'node "$BIN" run 2>&1 | cat'])(
    "ends %s, which is attached to it",
    async (command, context) => {
      const run = await closeTerminalOn(context, command);
      await until(() => !run.exists(".ralph/.lock"), "the end of the run");
      context.expect(run.events("run-end")).toMatchObject([{ reason: "signal", exitCode: 129 }]);
    },
  );
});
