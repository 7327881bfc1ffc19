import { describe, expect, test } from "vitest";
import { FAILURE_RULES } from "../../helpers/agent-output.ts";
import { createLoop, RUNTIMES } from "../support/loop.ts";
import { linesOf, print } from "./replay.ts";

// Wording that the captures lack: other logins and plans, and numbers that are no HTTP status.
test.for([
  ["Error: No authentication information found.", "login"],
  ["[API Error: API key not valid. Please pass a valid API key.]", "login"],
  ["Your access token could not be refreshed because your refresh token has expired.", "login"],
  ["OAuth token revoked. Log in again.", "login"],
  ["ProviderAuthError No key is set", "login"],
  ["402 quota You have no quota", "credit"],
  ["Your workspace is out of credits. Add credits to continue.", "credit"],
  ["You hit your spend cap set in your workspace.", "credit"],
  ["429 You're out of usage credits · resets 3pm", "limit"],
  ["You've hit your session limit", "limit"],
  ["529 Overloaded", "limit"],
  ['Request failed: {"code":429}', "limit"],
  ["500 Internal server error", undefined],
  ["TypeError: x is not a function at main (cli.js:401:9)", undefined],
  ['File "agent.py", line 429, in main', undefined],
  ["Ran 402 tests in 4.429s", undefined],
])("%s is read as %s", ([words, kind]) => {
  expect(FAILURE_RULES.find(({ pattern }) => new RegExp(pattern, "i").test(words))?.kind).toBe(kind);
});

/** The events of a CLI's run that went well, with the agent's words and the tool's command replaced. */
function eventsSaying(cli, words) {
  const events = linesOf(`${cli}.success`).flatMap(([stream, text]) => (stream === "out" ? [text] : []));
  return print(events.join("\n").replace(/I will write the|The greeting is|echo hello/g, words));
}

const ALARMING = "HTTP 429 rate limit, HTTP 401 Unauthorized, insufficient credits";
const LOOKALIKES = [
  {
    title: "Greet",
    move: ["claude", "copilot", "gemini", "codex", "opencode"].map((cli) => eventsSaying(cli, ALARMING)),
  },
  {
    title: "Add rate limiting",
    move: [print(`Over it, we say You've hit your limit:\n{"status":"error","message":"429 Too Many Requests"}`)],
  },
  { title: "Add a login page", move: [print("A guest gets HTTP 401: Not logged in.")] },
  { title: "Charge for exports", description: "Take a payment.", move: [print("It answers 402 Payment Required.")] },
];

describe.for(RUNTIMES)("ralph.%s", { concurrent: true }, (runtime) => {
  test("takes no words of the agent's own, or about its story, for a limit or a lock-out", async (context) => {
    const night = createLoop(context, runtime, {
      stories: LOOKALIKES.map(({ move, ...fields }) => fields),
      moves: LOOKALIKES.flatMap(({ move }) => [[...move, "exit 1"].join("\n"), "finish"]),
      checks: [],
    });
    const { output } = await night.drive();

    expect(night.outcomes(), output).toEqual(LOOKALIKES.flatMap(() => ["agent-error", "passed"]));
  });

  test("forgets a 429 that codex got past by itself", async (context) => {
    const [, retry] = linesOf("codex.rate-limit").find(([, text]) => text.includes("Reconnecting"));
    const move = `${print(retry)}\n${eventsSaying("codex", "Working")}`;
    const night = createLoop(context, runtime, { moves: [move, "finish"], checks: [] });
    const { output } = await night.drive();

    expect(night.outcomes(), output).toEqual(["unfinished", "passed"]);
  });
});
