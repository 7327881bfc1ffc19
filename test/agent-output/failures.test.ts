import { describe, expect, test } from "vitest";
import { createLoop, RUNTIMES } from "../support/loop.ts";
import { sampledOutsideCi } from "../support/sample.ts";
import { linesOf, print } from "./replay.ts";

/** The events of a CLI's run that went well, with the agent's words and the tool's command replaced. */
function eventsSaying(cli, words) {
  const events = linesOf(`${cli}.success`).flatMap(([stream, text]) => (stream === "out" ? [text] : []));
  return print(events.join("\n").replace(/I will write the|The greeting is|echo hello/g, words));
}

const ALARMING = "HTTP 429 rate limit, HTTP 401 Unauthorized, insufficient credits";
const LOOKALIKES = [
  {
    title: "Greet",
    move: ["claude", "copilot", "gemini", "codex", "opencode", "pi"].map((cli) => eventsSaying(cli, ALARMING)),
  },
  {
    title: "Add rate limiting",
    move: [print(`Over it, we say You've hit your limit:\n{"status":"error","message":"429 Too Many Requests"}`)],
  },
  { title: "Add a login page", move: [print("A guest gets HTTP 401: Not logged in.")] },
  { title: "Charge for exports", description: "Take a payment.", move: [print("It answers 402 Payment Required.")] },
];

describe.for(sampledOutsideCi("failures", RUNTIMES))("ralph.%s", { concurrent: true }, (runtime) => {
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
