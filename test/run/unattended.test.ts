// @module-tag slow
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { limitedFor } from "../support/agent-events.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

describe.concurrent("left alone", () => {
  test("the manual's recipes tell of a blocked story, a flag, a long wait and the end, with story text as data", async (context) => {
    const { expect } = context;
    const posts = [];
    const server = createServer(async (request, response) => {
      posts.push({ path: request.url, body: Buffer.concat(await request.toArray()).toString() });
      response.end();
    }).listen(0, "127.0.0.1");
    context.onTestFinished(() => server.close());
    await once(server, "listening");
    const here = `http://127.0.0.1:${server.address().port}`;
    const manual = fs.readFileSync(join(PROJECT_ROOT, "docs/unattended.md"), "utf8");
    const recipes = [...manual.matchAll(/^"notify": (".*")$/gm)].map(([, json]) =>
      JSON.parse(json).replace("https://ntfy.sh", here),
    );
    expect(recipes).toHaveLength(4);

    const title = '$(touch pwned) `touch pwned` "quoted" @file';
    const run = createRun(context, {
      tools: ["curl", "jq"],
      stories: [{ title }, {}, {}],
      loop: { notify: `json=$(cat); ${recipes.map((recipe) => `printf %s "$json" | { ${recipe}; }`).join("; ")}` },
      builds: { "US-001": ["mark blocked --note 'Needs a key'"], "US-003": [limitedFor(3600)] },
    });
    run.write("tests/a.sh", "");
    run.commitAll("Add a test");
    run.env.SLACK_WEBHOOK_URL = `${here}/slack`;
    for (const program of ["notify-send", "osascript"])
      run.addProgram(program, `for last; do :; done; echo "$last" >>"$STAGE/${program}"`);
    const started = run.startBin(["run"]);
    await until(() => posts.length >= 6, "three notices");
    await run.cli("stop");
    expect((await started.finished).stderr).not.toContain("notify");
    const notices = posts.filter(({ path }) => path === "/slack").map(({ body }) => JSON.parse(body));
    expect(notices.map(({ event }) => event).sort()).toEqual(["blocked", "end", "flagged", "wait"]);
    const blocked = notices.find(({ event }) => event === "blocked");
    expect(blocked).toMatchObject({ story: "US-001", title, reason: "Needs a key", project: "demo", branch: BRANCH });
    expect(posts.map(({ body }) => body.trim())).toContain(blocked.text);
    for (const program of ["notify-send", "osascript"]) expect(run.staged(program)).toContain(blocked.text);
    expect(run.exists("pwned")).toBe(false);
  });

  test("a notice that hangs harms nothing, and the machine is kept awake for just the run", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { notify: '. "$STAGE/vocabulary"; hang' },
      builds: { "US-001": ["mark blocked"] },
    });
    run.addProgram("systemd-inhibit", 'echo $$ >>"$STAGE/pids"; echo "$1" >"$STAGE/inhibited"; exec cat');
    const result = await run.cli("run");
    expectExit(result, 2, "loop.notify failed: it did not end in time");
    context
      .expect([run.landed(), run.survivors(), run.staged("inhibited")])
      .toEqual([["US-002"], [], "--what=sleep:idle\n"]);
    context.expect(result.output).not.toContain("awake");
  });

  test("a wrapper goes before the agent, the reviewer, the set-up and the checks", async (context) => {
    const run = createRun(context, { loop: { review: "always", wrapper: ["wrap", "--in box"], setup: ": deps" } });
    run.addProgram("wrap", 'echo "$1 $2 $(printf %.6s "$4" | head -n 1)" >>"$STAGE/wrapped"; shift; exec "$@"');
    expectExit(await run.cli("run"), 0, "cannot keep this machine awake");
    const wrapped = new Set(run.staged("wrapped").trim().split("\n"));
    context
      .expect(wrapped)
      .toEqual(
        new Set(
          ["/bin/sh : deps", "/bin/sh sh che", "agent # Buil", "agent # Revi"].map((words) => `--in box ${words}`),
        ),
      );
  });
});
