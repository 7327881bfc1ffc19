import * as fs from "node:fs";
import { join } from "node:path";
import { spawn } from "node-pty";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { spend } from "../support/agent-events.ts";
import { BIN, createRun } from "../support/run.ts";
import { until } from "../support/sandbox.ts";
import { fill, PLAN, planned } from "./plans.ts";

const SETTINGS = ["--agent-command", "agent {PROMPT}", "--runtime", "js", "--check", "sh check.sh"];
const QUESTION = { questions: [{ text: "Which format?", suggested: "ISO" }] };

function withNoLoop(context, options) {
  const run = createRun(context, options);
  for (const path of ["prd.json", ".ralph", ".gitignore"]) fs.rmSync(run.path(path), { recursive: true });
  run.commitAll("A project");
  return run;
}

function withLoop(context, options) {
  const run = createRun(context, options);
  run.write(".ralph/RUNBOOK.md", "# Runbook\n");
  run.commitAll("Scaffold");
  return run;
}

describe.concurrent("plan", () => {
  test("is the whole set-up, and the report leads from each requirement to its commit and evidence", async (context) => {
    const run = withNoLoop(context, { plans: [`echo Reading; touch meddling; ${spend(0.25)}; ${fill(QUESTION)}`] });
    expectExit(
      await run.cli("plan", "add", "due dates", ...SETTINGS, "--yes"),
      0,
      "Reading",
      "$0.25",
      "2. Late tasks are listed (US-002)",
    );
    context.expect(run.prd()).toMatchObject({
      branchName: "ralph/due-dates",
      feature: { request: "add due dates", requirements: PLAN.requirements, assumptions: ["Which format? ISO"] },
      userStories: [{ covers: [1] }, { covers: [2], dependsOn: ["US-001"] }],
    });
    context.expect([run.exists("meddling"), run.lanes()]).toEqual([false, []]);

    expectExit(await run.cli("run"), 0, "saw 2 of 2 requirements met");
    for (const call of ["build-US-002-1", "review-US-002-1"])
      context.expect(run.given(call)).toMatch(/Late tasks are listed.*Reminders.*Which format\? ISO.*named due/s);
    context.expect(run.argsGiven("build-US-001-1").join()).toContain(".ralph/runs/follow-ups.txt");
    const commit = run.git("rev-parse", "--short=7", "HEAD~");
    expectExit(
      await run.cli("report"),
      0,
      `2. Late tasks are listed\n    - **met** · US-002 ${commit}\n    - I ran it`,
      "Which format? ISO",
    );
  });

  test("asks its questions, and calls again only for a changed answer or a sentence", async (context) => {
    const merged = { stories: [planned(1, { covers: [1, 2], title: "Both parts" })] };
    const run = withNoLoop(context, { plans: [fill(QUESTION), fill(), fill(merged)] });
    const terminal = spawn(join(run.bin, "node"), [BIN, "plan", "due dates", ...SETTINGS], {
      cols: 120,
      rows: 60,
      cwd: run.root,
      env: run.env,
    });
    const exited = new Promise((resolve) => terminal.onExit(resolve));
    context.onTestFinished(() => terminal.kill("SIGKILL"));
    let screen = "";
    terminal.onData((text) => {
      screen += text;
    });
    for (const [prompt, keys] of [
      ["Which format?", "Unix\r"],
      ["Looks good?", "edit\r"],
      ["Tell the agent", "\r"],
      ["merge 2 and 3", "merge them\r"],
      [/Both parts.*Looks good\?/s, "y\r"],
    ]) {
      await until(() => (prompt.test ? prompt.test(screen) : screen.includes(prompt)), `${prompt}`);
      terminal.write(keys);
    }
    context.expect((await exited).exitCode, screen).toBe(0);
    context
      .expect([run.given("plan-all-2"), run.given("plan-all-3")])
      .toEqual([context.expect.stringContaining("The answer is: Unix"), context.expect.stringContaining("merge them")]);
    context.expect(JSON.parse(run.staged("plan-all-3.form")).stories).toEqual(PLAN.stories);
    context
      .expect([run.prd().feature.decisions, run.prd().feature.assumptions, run.prd().userStories.length])
      .toEqual([["Which format? Unix", "merge them"], undefined, 1]);
  });

  test("sends a bad form back once, and writes nothing after a second, a failed login or Ctrl-C", async (context) => {
    const bad = fill({ stories: [planned(1)] });
    const run = withNoLoop(context, {
      plans: [bad, 'echo \'{"title\' >"$RALPH_VERDICT"', "echo 'Invalid API key' >&2; exit 1", "signal at-plan; hang"],
    });
    const args = ["plan", "due dates", ...SETTINGS, "--yes"];
    expectExit(await run.cli(...args), 1, "twice left no usable plan: it is not valid JSON, or is cut short");
    context.expect(run.given("plan-all-2")).toContain("no story covers requirement 2");
    expectExit(await run.cli(...args), 1, "could not log in", "Nothing was written");
    const started = run.startBin(args);
    await run.reached(started, "plan");
    started.child.kill("SIGINT");
    expectExit(await started.finished, 130, "Nothing was written");
    context.expect([run.git("status", "--porcelain", "--ignored"), run.survivors(), run.lanes()]).toEqual(["", [], []]);
  });

  test("refuses an empty or a huge request, and a missing approval, before any call", async (context) => {
    const run = withNoLoop(context);
    run.write("../huge.txt", "All work and no play. ".repeat(10_000));
    expectExit(await run.cli("plan", ...SETTINGS, "--yes"), 1, "There is nothing to plan");
    run.write("../empty.md", "\n");
    expectExit(await run.cli("plan", "--from", "../empty.md", ...SETTINGS, "--yes"), 1, "There is nothing to plan");
    expectExit(
      await run.cli("plan", "--from", "../huge.txt", ...SETTINGS, "--yes"),
      1,
      "Plan one part of it at a time",
    );
    expectExit(await run.cli("plan", "an idea", ...SETTINGS), 1, "Pass --yes");
    expectExit(await run.cli("plan", "an idea", "--out", "check.sh"), 1, "is no plan");
    context.expect(run.log()).toEqual([]);
  });

  test("keeps what was paid for: --out and a dry run leave a file that plan and the generator read with no call", async (context) => {
    const run = withNoLoop(context, { plans: [fill()] });
    expectExit(
      await run.cli("plan", "due dates", ...SETTINGS, "--dry-run"),
      0,
      "plop-ralph plan --from .git/ralph/last-plan.md --agent-command 'agent {PROMPT}' --runtime js --check 'sh check.sh'",
    );
    const piped = { input: run.read(".git/ralph/last-plan.md") };
    const unwritable = ["plan", "--from", "-", ...SETTINGS, "--out", "check.sh/plan.md"];
    expectExit(await run.startBin(unwritable, piped).finished, 1, "check.sh/plan.md cannot be written");
    expectExit(await run.cli("plan", "--from", ".git/ralph/last-plan.md", ...SETTINGS, "--out", "plan.md"), 0);
    context.expect(run.git("status", "--porcelain", "--ignored")).toBe("?? plan.md");
    expectExit(await run.cli("--from", "plan.md", ...SETTINGS, "--yes"), 0);
    context.expect(run.prd()).toMatchObject({
      feature: { request: "due dates", notes: PLAN.notes },
      userStories: [{ touches: ["part 1.js"] }, { covers: [2] }],
    });
    expectExit(await run.cli("plan", "--from", "plan.md", "--yes"), 1, "already, as US-001 and US-002");
    context.expect(run.callsOf("plan")).toBe(1);
  });

  test("gives a checklist's open items as requirements that cannot be dropped, and keeps the finished ones finished", async (context) => {
    const requirements = ["Export to CSV", "Import from CSV"];
    const run = withNoLoop(context, { plans: [fill(), fill({ requirements })] });
    const input = "# To do\n\n- [x] Log in\n- [ ] Export to CSV\n- [ ] Import from CSV\n";
    expectExit(await run.startBin(["plan", "--from", "-", ...SETTINGS, "--yes"], { input }).finished, 0, "was dropped");
    context.expect(JSON.parse(run.staged("plan-all-1.form")).requirements).toEqual(requirements);
    context
      .expect(run.prd().userStories.map(({ title, status }) => `${title} ${status}`))
      .toEqual(["Log in passed", "Part 1 todo", "Part 2 todo"]);
  });

  test("takes sentences for a request, and in a new worktree starts a feature of its own", async (context) => {
    const run = withLoop(context, { plans: [fill()] });
    run.git("worktree", "add", "-q", "--detach", "../second");
    const options = { cwd: run.path("../second"), input: "We want due dates.\nIt is a pain today.\n" };
    expectExit(await run.startBin(["plan", "--from", "-", "--yes"], options).finished, 0, "next feature");
    context.expect(JSON.parse(run.staged("plan-all-1.form")).requirements).toEqual([""]);
  });

  test("adds to a backlog that is open, also beside a run, and starts the next feature after a merge", async (context) => {
    const run = withLoop(context, {
      prd: { feature: { requirements: ["An old one"] } },
      plans: [fill()],
      builds: { "US-001": ["pause; finish"] },
    });
    expectExit(await run.cli("plan", "more", "--jobs", "2", "--yes"), 1, "cannot honour --jobs");
    expectExit(await run.cli("plan", "more", "--yes"), 0);
    const started = await run.startUntil(["US-001"]);
    expectExit(await run.cli("plan", "still more", "--yes"), 0, "The run takes this in");
    run.release("US-001");
    expectExit(await started.finished, 0);
    context.expect(run.prd().userStories.map(({ covers }) => covers)).toEqual([undefined, [2], [3], [4], [5]]);
    context
      .expect([run.prd().userStories[1].dependsOn, run.prd().feature.request])
      .toEqual([["US-001"], "more\n\nstill more"]);

    await run.sh("git switch -q main; git merge -q ralph/test");
    expectExit(await run.cli("plan", "another", "--yes"), 0, "next feature");
    context.expect(run.prd()).toMatchObject({
      branchName: "ralph/due-dates",
      feature: { request: "another", requirements: PLAN.requirements },
    });
  });

  test("--story replaces a story that was too big, as the report suggests", async (context) => {
    const parts = { requirements: ["Part 1 works"], stories: [planned(1), planned(2, { covers: [1] })] };
    const run = withLoop(context, {
      stories: [{}, { dependsOn: ["US-001"] }],
      builds: { "US-001": ["work; commit; mark blocked --note 'This is too big'"] },
      plans: [fill(parts)],
    });
    expectExit(await run.cli("run"), 2);
    expectExit(await run.cli("report"), 0, "plan --story US-001");
    expectExit(await run.cli("plan", "--story", "1", "--yes"), 0, "US-001 is replaced by US-003 and US-004");
    context.expect(run.given("plan-all-1")).toMatch(/This is too big.*git show \w{40}/s);
    context.expect(run.prd().userStories[1].acceptanceCriteria).toEqual(["Part 2 gives 2", "Part 1 works"]);
    expectExit(await run.cli("run"), 0);
    context.expect(run.landed()).toEqual(["US-003", "US-004", "US-002"]);
  });
});
