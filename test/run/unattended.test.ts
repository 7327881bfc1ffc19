import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { afterDuration, atTime } from "../../cli/flags/deadline.ts";
import { Roster } from "../../helpers/agents/roster.ts";
import { expectExit } from "../loop/scenario.ts";
import { limitedFor, spend } from "../support/agent-events.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";

const AS_AGENT = '. "$STAGE/../bin/agent"';

describe.concurrent("left alone", () => {
  test("a fallback works while the first agent is limited, with no model of the first's", async (context) => {
    const run = createRun(context, {
      loop: { fallbacks: [{ command: "spare", args: ["{PROMPT_FILE}"] }] },
      builds: [`work; ${limitedFor(3000)}`, "finish"],
    });
    run.addProgram("spare", AS_AGENT);
    expectExit(await run.cli("run", "--model", "big"), 0, "so spare stands in");
    context.expect(run.log()).toEqual(["build US-001 agent", "build US-001 spare"]);
    context
      .expect([run.argsGiven("build-US-001-1").at(-1), run.argsGiven("build-US-001-2").length, run.events("wait")])
      .toEqual(["big", 1, []]);
    expectExit(await run.cli("report"), 0, "Built by agent and spare.");
  });

  test("the escalation takes over after the story's own failure, and the report gives each agent's cost", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { retrySeconds: 0.1, escalation: { command: "agent", args: ["--strong", "{PROMPT}"] } },
      builds: {
        "US-001": [`${spend(1)}; work broken; finish`, `${spend(5)}; rm broken; finish`],
        "US-002": ["echo 'API Error: 429 rate limit' >&2; exit 1", `${spend(2)}; finish`],
      },
    });
    expectExit(await run.cli("run"), 0, "built by agent (escalation)");
    const calls = ["US-001-1", "US-001-2", "US-002-1", "US-002-2"];
    context.expect(calls.filter((call) => run.argsGiven(`build-${call}`).includes("--strong"))).toEqual(["US-001-2"]);
    context.expect((await run.json("report")).agents).toMatchObject([
      { name: "agent", landed: 1, costPerLandedStoryUsd: 3 },
      { name: "agent (escalation)", landed: 1, costPerLandedStoryUsd: 5 },
    ]);
    expectExit(await run.cli("report"), 0, "Cost of a landed story", "$5.00");
  });

  test("--agent changes no file, and an agent with a cap is given what is left of the budget", async (context) => {
    const run = createRun(context, {
      stories: [{ model: "other" }, {}],
      loop: { budgetUsd: 2 },
      builds: [`${spend(0.75)}; finish`],
    });
    run.addProgram("claude", AS_AGENT);
    expectExit(await run.cli("run", "--agent", "claude"), 0);
    context
      .expect(["US-001", "US-002"].map((id) => run.argsGiven(`build-${id}-1`).slice(-3).join(" ")))
      .toEqual(["--verbose --max-budget-usd 2", "--verbose --max-budget-usd 1.25"]);
    context.expect(run.prd().runner.command).toBe("agent");
  });

  test("a deadline starts nothing new, and ends a wait", async (context) => {
    const run = createRun(context, { stories: 2, builds: [limitedFor(3000)] });
    expectExit(await run.cli("run", "--until", "2001-01-01T07:00"), 1, "The deadline has come");
    context.expect(run.log()).toEqual([]);
    expectExit(await run.cli("run", "--for", "3s"), 1, "The deadline has come");
    context.expect(run.events("run-end").map(({ reason }) => reason)).toEqual(["deadline", "deadline"]);
  });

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

  test("in the sandbox a story passes, while the checkout, git's settings and the secrets are out of reach", async (context) => {
    const run = createRun(context, { tools: ["sandbox/bwrap"] });
    const probes = [
      `touch ${run.root}/pwned`,
      `touch ${run.root}/.git/hooks/pre-commit`,
      `git -C ${run.root} config core.editor pwned`,
      `git -C ${run.root} branch pwned`,
      `touch ${run.root}/.git/objects/pwned`,
      "mv .git .other",
      'touch "$HOME/.profile"',
      'cat "$HOME/.ssh/id"',
      'grep . "$HOME/.netrc"',
    ];
    const confined = `${probes.map((probe) => `! (${probe}) 2>/dev/null`).join(" && ")} && touch "$TMPDIR/a" "$HOME/.npm/a"`;
    for (const secret of [".ssh/id", ".netrc"]) run.write(`../home/${secret}`, "secret");
    run.write("confined.sh", confined);
    run.editPrd((prd) => Object.assign(prd.loop, { setup: "sh confined.sh" }));
    run.write("check.sh", "sh confined.sh\n");
    run.commitAll("Scaffold");
    run.addProgram(
      "agent",
      'sh confined.sh && echo >new && git stash -qu && git stash apply -q && $RALPH mark US-001 passed && git add -A && git commit -qm "feat: new (US-001)"',
    );
    expectExit(await run.cli("run", "--sandbox"), 0);
    context.expect(run.filesAtTip()).toContain("new");

    run.addProgram("bwrap", "echo 'No permission to make a namespace' >&2; exit 1");
    expectExit(await run.cli("run", "--sandbox"), 1, "The sandbox cannot start: No permission");
  });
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

describe("the roster", () => {
  const [first, second] = ["first", "second"].map((name) => ({ name, runner: { command: name, args: [] } }));
  const settings = { retrySeconds: 30, maxWaitSeconds: 3600 };
  const play = (...failures) => {
    const roster = new Roster();
    return failures.map(([agent, fault, resetSeconds], index) => {
      const {
        kind,
        seconds,
        reason,
        agent: standIn,
      } = roster.noteFailure(agent, [first, second], { fault, resetSeconds, began: index, tail: "" }, settings, index);
      return `${kind} ${Math.round(seconds) || reason || standIn.name}`;
    });
  };

  test("goes back to the first agent once its limit has reset, also after a fallback has worked", () => {
    const [roster, both] = [new Roster(), [first, second]];
    roster.noteFailure(first, both, { fault: "limit", resetSeconds: 600, began: 0, tail: "" }, settings, 0);
    roster.noteWork(second, both);
    expect([599_000, 602_000].map((now) => roster.available(both, now))).toEqual([second, first]);
  });

  test.for([
    [
      "waits for whichever is back first",
      [
        [first, "limit", 86_400],
        [second, "limit", 600],
      ],
      ["stand-in second", "wait 601"],
    ],
    [
      "ends when both resets are too far",
      [
        [first, "limit", 86_400],
        [second, "limit", 7200],
      ],
      ["stand-in second", "end wait-limit"],
    ],
    ["ends at the first agent's login", [[first, "login"]], ["end login"]],
    ["does not hide the first agent's set-up behind a fallback", [[first, "setup"]], ["wait 30"]],
    [
      "drops a fallback that cannot log in",
      [
        [first, "outage"],
        [second, "login"],
      ],
      ["stand-in second", "wait 30"],
    ],
    [
      "ends when every account is empty",
      [
        [first, "credit"],
        [second, "credit"],
      ],
      ["stand-in second", "end credit"],
    ],
  ])("%s", ([, failures, consequences]) => {
    expect(play(...failures)).toEqual(consequences);
  });
});
