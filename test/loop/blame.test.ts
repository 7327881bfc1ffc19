// Whole nights for each party's faults. core.test.ts has the many wordings and edges.
// @module-tag slow
import { expect } from "vitest";
import { claudeError, codexError, emit, geminiError, limitedFor } from "../support/agent-events.ts";
import { until } from "../support/sandbox.ts";
import { expectExit, scenario } from "./scenario.ts";

scenario(
  "an outage or a busy model is waited out, at no attempt and no iteration, with the work kept",
  {
    loop: { retrySeconds: 0.001 },
    moves: [
      claudeError(502, "API Error: 502 Bad Gateway"),
      `work; ${claudeError(null, "API Error: Unable to connect to API (ConnectionRefused)")}`,
      `work; commit; ${codexError("stream disconnected before completion")}`,
      geminiError("[API Error: No capacity available for model gemini-2.5-flash on the server]"),
      `work; echo "You're out of extra usage"; exit 1`,
      "mark passed; commit",
    ],
  },
  async (night) => {
    expectExit(await night.drive("1"), 0);
    expect(night.outcomes()).toEqual([...Array(4).fill("outage"), "rate-limited", "passed"]);
    expect(night.read("US-001.txt")).toBe("work of call 2\nwork of call 3\nwork of call 5\n");
  },
);

const TOO_MANY_TURNS = {
  type: "result",
  subtype: "error_max_turns",
  is_error: true,
  errors: ["Stopped at 40", "so far"],
};

scenario(
  "a story that overflows the agent uses up its attempts, and the backlog moves on",
  {
    stories: 2,
    loop: { stuckThreshold: 2 },
    moves: [claudeError(400, "Prompt is too long"), emit(TOO_MANY_TURNS), "finish"],
  },
  async (night) => {
    expectExit(await night.drive(), 2, "! Stopped at 40 so far");
    expect(night.statuses()).toEqual(["blocked", "passed"]);
    expect(night.briefOf(2)).toContain("Prompt is too long");
  },
);

scenario(
  "a bad model, an error with exit 0, and silence block nothing",
  {
    stories: 2,
    loop: { stuckThreshold: 1 },
    moves: [`work; ${codexError("The model `gpt-9` does not exist")}`, "true", "echo 'Error: Cannot start.' >&2"],
  },
  async (night) => {
    expectExit(await night.drive(), 1, "three times in a row", "Cannot start");
    expect(night.statuses()).toEqual(["in_progress", "todo"]);
  },
);

scenario(
  "the fault that an event names wins over its words, and a warning is no fault",
  {
    moves: [
      emit({ type: "error", severity: "warning", message: "Loop detected, carrying on" }),
      `${emit({ type: "error", message: "503 Service Unavailable" })}; ${emit({ type: "result", status: "error" })}`,
      `${emit({ type: "assistant", error: "authentication_failed" })}; ${claudeError(null, "You hit your time limit")}`,
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 1, "could not log in");
    expect(night.outcomes()).toEqual(["unfinished", "outage", "agent-error"]);
  },
);

scenario(
  "the loop sleeps until a reported reset",
  {
    loop: { retrySeconds: 5000 },
    moves: [geminiError("429 Quota exceeded for metric. Please retry in 0.3s."), "finish"],
  },
  async (night) => {
    expectExit(await night.drive(), 0, "for the limit to reset");
    expect(night.events("wait").map(({ seconds }) => seconds)).toEqual([2]);
  },
);

scenario(
  "a reset beyond the wait limit ends the run at once, and is named",
  { moves: [limitedFor(347_400)] },
  async (night) => {
    expectExit(await night.drive(), 1, "limit resets at 20", "in 96h");
    expect([night.calls(), night.events("wait")]).toEqual([1, []]);
  },
);

scenario(
  "an agent that stays after its final event is ended, and its error still counts",
  {
    otherHost: true,
    moves: [
      `${emit({ type: "result", is_error: true, api_error_status: 429, result: "Slow down" })}; hang`,
      `${emit({ type: "result" })}; ${emit({ type: "text", part: { text: "One more thing" } })}; sleep 2.5
      finish; ${emit({ type: "turn.completed" })}; hang`,
    ],
  },
  async (night) => {
    expectExit(await night.launch([], { env: { RALPH_GRACE_SECONDS: "1" } }).finished, 0);
    expect(night.outcomes()).toEqual(["rate-limited", "passed"]);
  },
);

scenario(
  "an agent that ends its turn to wait for a background task may go on",
  { otherHost: true, moves: [`work; ${emit({ type: "result" })}; sleep 4; finish; ${emit({ type: "result" })}; hang`] },
  async (night) => {
    expectExit(await night.launch([], { env: { RALPH_GRACE_SECONDS: "1" } }).finished, 0);
    expect(night.outcomes()).toEqual(["passed"]);
  },
);

scenario(
  "time spent stopped is not charged to the story",
  {
    checks: [],
    loop: { timeoutSeconds: 6, stuckThreshold: 1 },
    moves: ["work; commit; signal hanging; await go; sleep 0.5; echo Awake"],
  },
  async (night) => {
    const { finished } = await night.launchUntilHanging();
    const { pid, agent } = night.readJson(".ralph/.lock");
    for (const frozen of [pid, -agent.pid]) process.kill(frozen, "SIGSTOP");
    const thaw = Date.now() + 6500;
    await until(() => Date.now() > thaw, "the time limit to go by");
    night.write("../stage/go", "");
    for (const frozen of [pid, -agent.pid]) process.kill(frozen, "SIGCONT");
    expectExit(await finished, 2, "Awake");
    expect(night.outcomes()).toEqual(["unfinished"]);
  },
);

const tokens = (input_tokens) => ({ input_tokens, cache_read_input_tokens: 20, output_tokens: 5 });

scenario(
  "tokens are read from amp, droid and cursor",
  {
    stories: 3,
    checks: [],
    moves: [
      ["a", "a", "b", undefined]
        .map((id) => emit({ type: "assistant", message: { id, usage: tokens(80) } }))
        .join("\n"),
      emit({ type: "completion", usage: tokens(70) }),
      emit({ type: "result", usage: { inputTokens: 1, outputTokens: 2, cacheReadTokens: 4, cacheWriteTokens: 8 } }),
    ].map((events) => `finish\n${events}`),
  },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.events("iteration").map(({ usage }) => usage)).toEqual([
      { inputTokens: 300, cachedTokens: 60, outputTokens: 15 },
      { inputTokens: 90, cachedTokens: 20, outputTokens: 5 },
      { inputTokens: 13, cachedTokens: 4, outputTokens: 2 },
    ]);
  },
);

scenario(
  "an expired login is known by its words alone",
  { moves: [claudeError(null, "Failed to authenticate: OAuth session expired and could not be refreshed")] },
  async (night) => {
    expectExit(await night.drive(), 1, "could not log in");
    expect(night.calls()).toBe(1);
  },
);

scenario(
  "an event that holds half an emoji is still read",
  { otherHost: true, moves: [`finish; ${emit({ type: "result", result: "😀 cut \ud83d", total_cost_usd: 0.5 })}`] },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.events("iteration")[0].usage).toEqual({ costUsd: 0.5 });
  },
);
