import { describe, expect, test } from "vitest";
import { createLoop, RUNTIMES } from "../support/loop.ts";
import { sampledOutsideCi } from "../support/sample.ts";
import { capturesOf, linesOf, replay } from "./replay.ts";

const OPENING = "  I will write the greeting, then commit it.";
const CLOSING = ["  The greeting is committed.", "  Nothing is left to do."];
const COMMAND = "echo hello > greeting.txt";
// The mock billed two requests, each of 1,000 tokens in (200 of them cached) and 50 out (10 of them reasoning).
const TOKENS = { inputTokens: 2000, cachedTokens: 400, outputTokens: 100 };

const SUCCESSES = {
  "claude.success": { lines: [OPENING, `  > Bash: ${COMMAND}`, ...CLOSING], usage: { ...TOKENS, costUsd: 0.00868 } },
  // Five requests, two of them the subagent's.
  "claude.subagent": {
    lines: [OPENING, "  > Task: Greet"],
    usage: { inputTokens: 5000, cachedTokens: 1000, outputTokens: 250, costUsd: 0.0217 },
  },
  "copilot.success": { lines: [OPENING, `  > bash: ${COMMAND}`, ...CLOSING], usage: TOKENS },
  "gemini.success": { lines: [OPENING, `  > run_shell_command: ${COMMAND}`, ...CLOSING], usage: TOKENS },
  "codex.success": {
    lines: [OPENING, `  > command_execution: /sandbox/bin/bash -lc '${COMMAND}'`, ...CLOSING],
    usage: TOKENS,
  },
  "opencode.success": { lines: [OPENING, `  > bash: ${COMMAND}`, ...CLOSING], usage: { ...TOKENS, costUsd: 0.0264 } },
  "pi.success": { lines: [OPENING, `  > bash: ${COMMAND}`, ...CLOSING], usage: { ...TOKENS, costUsd: 0.0264 } },
  "continue.success": { lines: CLOSING.map((line) => line.trim()) },
};

const STOPS = [
  ...capturesOf("no-login", "bad-key").map((name) => [name, "login"]),
  ...capturesOf("empty-account").map((name) => [name, "credit"]),
];

describe.for(sampledOutsideCi("captures", RUNTIMES))("ralph.%s", { concurrent: true }, (runtime) => {
  test("shows each CLI's stream as readable lines, logs it raw, and counts tokens alike", async (context) => {
    const names = Object.keys(SUCCESSES);
    const moves = names.map((name) => `finish\n${replay(name)}`);
    const night = createLoop(context, runtime, { stories: names.length, moves, checks: [] });
    const { code, stdout, output } = await night.drive();

    expect(code, output).toBe(0);
    expect(output).not.toContain('"type"');
    expect(output).not.toContain("Ignore HTTP 429");
    const shown = stdout.split(/^\[\d+\/\d+\] .*\n/m).slice(1);
    const iterations = night.events("iteration");
    for (const [index, name] of names.entries()) {
      // What a CLI wrote to stderr may come between any two lines.
      const warnings = linesOf(name).flatMap(([stream, text]) => (stream === "err" ? [text] : []));
      const lines = shown[index].split("\n").filter((line) => !warnings.includes(line));
      expect(lines.slice(0, SUCCESSES[name].lines.length), name).toEqual(SUCCESSES[name].lines);
      expect(iterations[index].usage, name).toEqual(SUCCESSES[name].usage);
      const log = night.read(iterations[index].log);
      for (const [stream, text] of linesOf(name)) if (stream === "out") expect(log, name).toContain(text);
    }
  });

  test("waits at each CLI's rate limit and usage limit", async (context) => {
    const names = capturesOf("rate-limit", "usage-limit");
    const moves = [...names.map(replay), "finish"];
    const night = createLoop(context, runtime, { moves, checks: [], loop: { retrySeconds: 0.001 } });
    const { output } = await night.drive();

    expect(night.outcomes(), output).toEqual([...Array(10).fill("rate-limited"), "passed"]);
    expect(night.events("wait")).toHaveLength(names.length);
    expect(night.events("iteration").filter(({ usage }) => usage)).toEqual([]);
    expect(output).toMatch(/^ {2}! 429 You've hit your 5-hour limit/m);
  });

  test.for(STOPS)("stops at once for %s", async ([name, reason], context) => {
    const night = createLoop(context, runtime, { moves: [replay(name), "finish"], checks: [] });
    const { code, output } = await night.drive();

    expect(night.events("run-end"), output).toMatchObject([{ reason }]);
    expect(code).toBe(1);
    expect(night.calls()).toBe(1);
  });
});
