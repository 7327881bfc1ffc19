// @module-tag slow
import { expect } from "vitest";
import { claudeError, emit, spend } from "../support/agent-events.ts";
import { promptWith } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { expectExit, scenario } from "./scenario.ts";

const LIMITED = "echo 'Error: 429 Too Many Requests' >&2; exit 1";

scenario(
  "a rate limit that lifts costs no attempt and no iteration",
  { moves: [`work; ${LIMITED}`, claudeError(429, "Slow down"), LIMITED, "finish"], otherHost: true },
  async (night) => {
    expectExit(await night.drive("1"), 0, "Waiting");
    expect(night.outcomes()).toEqual(["rate-limited", "rate-limited", "rate-limited", "passed"]);
    expect(night.events("iteration").at(-1).attempt).toBe(1);
    expect(night.events("wait").map(({ seconds }) => seconds)).toEqual([0.05, 0.1, 0.2]);
  },
);

scenario(
  "a rate limit that does not lift ends at the wait limit",
  {
    // Work starts the count afresh, committed or not. A transcript is no work.
    moves: [
      LIMITED,
      "echo Hm",
      LIMITED,
      `work; commit; ${LIMITED}`,
      `work; ${LIMITED}`,
      `touch -t 200101010000 US-001.txt; work debug.log; ${LIMITED}`,
    ],
    loop: { maxWaitSeconds: 0.25 },
  },
  async (night) => {
    expectExit(await night.drive(), 1, "of waiting");
    expect(night.events("wait").map(({ seconds }) => seconds)).toEqual([0.05, 0.05, 0.05, 0.05, 0.1, 0.1]);
    expect(night.events("run-end")).toMatchObject([{ reason: "wait-limit", exitCode: 1 }]);
  },
);

scenario(
  "a wait is at most 15 minutes, and .stop or a signal ends it at once",
  { moves: [LIMITED], loop: { retrySeconds: 5000 } },
  async (night) => {
    for (const [end, code] of [
      [() => night.write(".ralph/.stop", ""), 0],
      [(child) => child.kill("SIGINT"), 130],
    ]) {
      const { child, finished, seen } = night.launch();
      await until(() => seen().includes("Waiting 15m 0s"), "the wait");
      end(child);
      expectExit(await finished, code);
    }
    expect(night.calls()).toBe(2);
  },
);

scenario(
  "work that a person starts during a wait is not handed to the agent",
  { moves: [LIMITED], loop: { retrySeconds: 4 } },
  async (night) => {
    const { finished, seen } = night.launch();
    await until(() => seen().includes("Waiting"), "the wait");
    night.write("mine.txt", "mine");
    expectExit(await finished, 1, "mine.txt");
    expect(night.calls()).toBe(1);
  },
);

scenario(
  "a red check that a person removes during a wait is not held against the run",
  {
    stories: [{ checks: ["false"] }, {}],
    loop: { retrySeconds: 4, stuckThreshold: 1 },
    checks: ["test -e never"],
    moves: [LIMITED, "finish"],
  },
  async (night) => {
    const { finished, seen } = night.launch();
    await until(() => seen().includes("Waiting"), "the wait");
    night.write(".ralph/prompt.md", promptWith([]));
    expectExit(await finished, 2);
    expect(night.statuses()).toEqual(["blocked", "passed"]);
  },
);

scenario(
  "a failed login or an empty account stops at once",
  {
    moves: [
      "echo 'Not logged in'; exit 1",
      `work; ${claudeError(401, "Expired")}`,
      claudeError(400, "Credit balance is too low"),
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 1, "could not log in", "Log in:");
    expectExit(await night.drive(), 1, "could not log in", "401 Expired");
    expectExit(await night.drive(), 1, "account is empty");
    expect(night.events("run-end").map(({ reason }) => reason)).toEqual(["login", "login", "credit"]);
    expect(night.events("wait")).toEqual([]);
  },
);

scenario(
  "a story about rate limits or logins is not mistaken for one",
  {
    stories: [{ title: "Throttle the login form" }],
    moves: [
      `echo 'FAIL expects 429 rate limit, got 401 Unauthorized'; exit 1`,
      claudeError(429, "Slow down"),
      "finish",
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["agent-error", "rate-limited", "passed"]);
  },
);

scenario(
  "an echoed prompt, the agent's own words, or a success is not a limit",
  {
    prompt: "If you hit your usage limit or see 401 Unauthorized, stop.\n",
    loop: { stuckThreshold: 9 },
    moves: [
      'echo "user: $2"; exit 1',
      `${emit({ type: "assistant", message: { content: [{ type: "text", text: "429 Too Many Requests" }] } })}; exit 1`,
      "work; commit; echo 'It now answers 429 Too Many Requests'",
      `echo 'Error: 429 Too Many Requests'; ${claudeError(400, "Bad request")}`,
    ],
  },
  async (night) => {
    expectExit(await night.drive("4"), 1, "iteration limit");
    expect(night.outcomes()).toEqual(["agent-error", "agent-error", "unfinished", "agent-error"]);
  },
);

scenario(
  "budgets stop a run between iterations",
  { stories: 4, moves: [`${spend(0.3)}; finish`], loop: { budgetUsd: 0.5 } },
  async (night) => {
    expectExit(await night.drive(), 1, "loop.budgetUsd, is spent", "220 tokens, $0.60");
    expect(night.events("iteration")[0].usage).toEqual({
      inputTokens: 100,
      cachedTokens: 20,
      outputTokens: 10,
      costUsd: 0.3,
    });
    night.editPrd((prd) => Object.assign(prd.loop, { budgetTokens: 110 }));
    expectExit(await night.drive(), 1, "loop.budgetTokens, is spent");
    expect(night.statuses()).toEqual(["passed", "passed", "passed", "todo"]);
  },
);

scenario(
  "unknown usage is left out, and a budget that cannot work is told",
  { stories: 2, moves: ["finish", `${spend(0)}; finish`], loop: { budgetUsd: 1, budgetTokens: 1000 } },
  async (night) => {
    expectExit(await night.drive(), 0, "reported no cost", "reported no tokens", "110 tokens, cost unknown");
    expect(night.events("iteration").map(({ usage }) => usage)).toEqual([
      undefined,
      { inputTokens: 100, cachedTokens: 20, outputTokens: 10 },
    ]);
  },
);

const says = (text) => emit({ type: "assistant", message: { content: [{ type: "text", text }] } });
const piece = (content) => emit({ type: "message", role: "assistant", content });
const STREAM = [
  emit({ type: "system", subtype: "init" }),
  says(`Reading \x1b[2Jthe brief\n\n${"long ".repeat(60)}`),
  emit({
    type: "assistant",
    message: { content: [{ type: "tool_use", name: "Bash", input: { command: "npm\ntest" } }] },
  }),
  ...["In pie", "ces\nand more"].map(piece),
  emit({ type: "assistant", message: "of another shape" }),
  `echo '{"just": "json"}'; echo '{ not json'; echo plain`,
];

scenario(
  "events become short lines as they arrive, other output passes through, and the log has it raw",
  { moves: [[...STREAM, "hang"].join("\n")], otherHost: true },
  async (night) => {
    const { child, finished, seen } = await night.launchUntilHanging();
    await until(() => seen().includes("plain\n"), "the output");
    child.kill();
    const shown = [
      "  Reading the brief",
      `  ${"long ".repeat(60).slice(0, 197)}...`,
      "  > Bash: npm test",
      "  In pieces",
      "  and more",
    ];
    expectExit(await finished, 143, [" in)", ...shown, '{"just": "json"}', "{ not json", "plain\n"].join("\n"));
    expect(night.read(night.events("iteration")[0].log)).toContain('{"type":"system","subtype":"init"}\n');
  },
);
