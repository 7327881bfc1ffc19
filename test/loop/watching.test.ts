// @module-tag slow
import { join } from "node:path";
import { spawn } from "node-pty";
import { expect, test } from "vitest";
import { createLoop, RUNTIMES } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";

function inTerminal(night, env) {
  const [program, ...args] = night.command;
  const options = { name: "xterm", cwd: night.root, env: { ...night.env, ...env } };
  const terminal = spawn(join(night.bin, program), args, options);
  const view = { terminal, screen: "", exited: new Promise((resolve) => terminal.onExit(resolve)) };
  terminal.onData((text) => {
    view.screen += text;
  });
  return view;
}

for (const runtime of RUNTIMES) {
  test.concurrent(`a terminal gets colour, a heartbeat and a clean Ctrl-C on ${runtime}`, async (context) => {
    const night = createLoop(context, runtime, { stories: 2, moves: ["finish", "hang"] });
    const view = inTerminal(night, { RALPH_HEARTBEAT_SECONDS: "1" });
    await until(
      () => /\[2\/10\].*still running, \d+s/s.test(view.screen) && night.exists("../stage/hanging"),
      "a heartbeat",
    );
    view.terminal.write("\x03");
    expect((await view.exited).exitCode).toBe(130);
    expect(view.screen).toContain("\x1b[32m  check ok: sh check.sh");
    expect([night.survivors(), night.exists(".ralph/.lock")]).toEqual([[], false]);
  });

  test.concurrent(`NO_COLOR is respected on ${runtime}`, async (context) => {
    const view = inTerminal(createLoop(context, runtime), { NO_COLOR: "1" });
    expect((await view.exited).exitCode).toBe(0);
    expect(view.screen).toContain("check ok");
    expect(view.screen).not.toContain("\x1b");
  });
}
