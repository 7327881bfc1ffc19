import { statSync } from "node:fs";
import { expect } from "vitest";
import { formatPrd } from "../../helpers/core/prd.ts";
import { BRANCH } from "../support/loop.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

scenario(
  "a fresh scaffold runs to the end, the last story on iteration N",
  { stories: 3, otherHost: true },
  async (night) => {
    const result = await night.drive("3");
    expectExit(
      result,
      0,
      "[1/3] US-001 Story 1 (attempt 1 of 3",
      "check ok: sh check.sh",
      "3 passed, 0 blocked, 0 left",
    );
    expect(result.stderr).toBe("");
    expect(result.stdout).not.toContain("\x1b");
    expect(night.statuses()).toEqual(["passed", "passed", "passed"]);
    expect(night.git("log", "--format=%s", BRANCH).split("\n")).toEqual([
      ...["feat: US-003", "feat: US-002", "feat: US-001"],
      ...["chore(ralph): update the backlog and the loop's files", "Start"],
    ]);
    expect(night.git("log", "--format=%s", "main")).toBe("Start");
    expect(night.exists(".ralph/.complete")).toBe(true);
    expect(night.events("iteration")[2]).toEqual({
      ...{ v: 1, event: "iteration", time: expect.stringMatching(/^[\d-]{10}T[\d:]{8}Z$/), run: expect.any(String) },
      ...{
        branch: BRANCH,
        story: "US-003",
        title: "Story 3",
        attempt: 1,
        outcome: "passed",
        seconds: expect.any(Number),
      },
      ...{ base: night.git("rev-parse", "HEAD~"), commit: night.git("rev-parse", "HEAD"), files: ["US-003.txt"] },
      checks: [{ command: "sh check.sh", exitCode: 0, seconds: expect.any(Number) }],
      log: expect.stringMatching(/^\.ralph\/runs\/.*US-003\.log$/),
    });
    expectClean(night);
    expectExit(await night.drive(), 0, "Every story has passed");
    expect(night.calls()).toBe(3);
  },
);

scenario(
  "stories go in progress first, then by priority and file order, after their dependencies",
  {
    stories: [
      { priority: 1, dependsOn: ["US-003"] },
      { priority: 2 },
      { priority: 2 },
      { priority: 9, status: "in_progress" },
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.events("iteration").map(({ story }) => story)).toEqual(["US-004", "US-002", "US-003", "US-001"]);
  },
);

scenario(
  "the iteration limit ends the run, and N overrides it",
  { stories: 4, loop: { maxIterations: 1 } },
  async (night) => {
    expectExit(await night.drive(), 1, "iteration limit of 1", "Next: ");
    expectExit(await night.drive("2"), 1, "iteration limit of 2");
    expect(night.statuses()).toEqual(["passed", "passed", "passed", "todo"]);
    expect(night.exists(".ralph/.complete")).toBe(false);
  },
);

scenario(
  ".stop ends the run after the iteration, and an old one is cleared",
  { stories: 2, moves: ["touch .ralph/.stop; finish", "finish"] },
  async (night) => {
    night.write(".ralph/.complete", "");
    expectExit(await night.drive(), 0, "A stop was requested");
    expect(night.statuses()).toEqual(["passed", "todo"]);
    expect(night.exists(".ralph/.complete")).toBe(false);
    expectExit(await night.drive(), 0, "Every story has passed");
  },
);

const TRICKY = "a && b \"q\" 'r' `c` $& $(x) %s \\n {{MEMORY_FILE}} é 😀";

scenario(
  "the brief holds one story, the rules and the source, as text",
  {
    stories: [
      { title: `${TRICKY} \x1b[31m`, notes: "Mind the gap", source: "docs/plan.md#T1", checks: ["test -e US-001.txt"] },
      {},
    ],
    otherHost: true,
  },
  async (night) => {
    night.write(".ralph/rules.md", `\ufeffUse tabs.\r\n${TRICKY}\r\n`);
    const result = await night.drive("1");
    expectExit(result, 1, TRICKY, "check ok: test -e US-001.txt");
    expect(result.output).not.toContain("\x1b");
    const parts = ["A small project.", TRICKY, "- Part 1 works", "Mind the gap", "docs/plan.md#T1", "Attempt 1 of 3"];
    for (const part of [...parts, "test -e US-001.txt", `Use tabs.\n${TRICKY}\n`])
      expect(night.briefOf(1)).toContain(part);
    expect(night.briefOf(1)).not.toContain("US-002");
    expect(night.events("iteration")[0].title).toBe(`${TRICKY} \x1b[31m`);
  },
);

scenario(
  "the brief gives the milestone, what the story builds on, the patterns, the latest progress and the command to mark",
  { stories: [{ status: "passed" }, { milestone: "Beta", dependsOn: ["US-001"], source: "standard input#T2" }] },
  async (night) => {
    const lines = (count, text) => Array.from({ length: count }, (_, index) => `${text} ${index + 1}, é.\n`).join("");
    night.write(".ralph/progress.txt", `## Codebase Patterns\n${lines(60, "- Rule")}\n${lines(900, "US-001 note")}`);
    expectExit(await night.drive(), 0);
    const mark = `${night.command.join(" ")} mark US-002 passed`;
    for (const part of ["Milestone: Beta", "US-001 Story 1", "- Rule 1,", "There are more", "note 900", mark]) {
      expect(night.briefOf(1)).toContain(part);
    }
    expect(night.briefOf(1)).not.toContain("standard input");
    expect(Buffer.byteLength(night.briefOf(1))).toBeLessThan(2000);
  },
);

scenario(
  "mark needs no variable, and still accepts only the current story",
  {
    stories: 2,
    moves: [
      `unset RALPH_STORY_ID RALPH_BRIEF GIT_COMMITTER_DATE; work US-001.txt; $RALPH mark US-002 passed 2>&1
      $RALPH mark US-001 passed; git add -A; git commit -qm 'feat: add part one (US-001)'`,
    ],
  },
  async (night) => {
    expectExit(await night.drive("1"), 1, "US-002 cannot be marked");
    expect(night.statuses()).toEqual(["passed", "todo"]);
  },
);

scenario(
  "a story's own check must pass too",
  { stories: [{ checks: ["test -e extra"] }], moves: ["finish", "work extra; finish"] },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["checks-failed", "passed"]);
  },
);

scenario(
  "checks are the lone code spans of their section",
  {
    prompt: [
      ...["# Go", "- `echo no >>$STAGE/ran`", "## Quality Requirements", "", "- `jq empty prd.json`"],
      ...[
        '- `` echo `echo one` >>"$STAGE/ran" ``',
        '* `echo two >>"$STAGE/ran"`',
        "- Keep it tidy",
        "- `false` or `true`",
      ],
      ...["### More", '- `echo three >>"$STAGE/ran" # jq empty prd.json`', "## Next", "- `false`", ""],
    ].join("\n"),
  },
  async (night) => {
    expectExit(await night.drive(), 0, "is not one code span");
    expect(night.staged("ran")).toBe("one\ntwo\nthree\n".repeat(2));
  },
);

scenario(
  "checks that already fail are told to the agent",
  { stories: 2, moves: ["git rm -q broken; finish", "finish"] },
  async (night) => {
    night.write("broken", "");
    night.commitAll("Break");
    expectExit(await night.drive(), 0, "The checks already fail");
    expect(night.briefOf(1)).toMatch(/already failing.*`sh check.sh` exited 1.*1 test failed/s);
    expect(night.briefOf(2)).not.toContain("already failing");
  },
);

scenario("a repo with no commit and no checks works, with a warning", { unborn: true, checks: [] }, async (night) => {
  expectExit(await night.drive(), 0, "lists no checks");
  expectClean(night);
});

scenario(
  "mark changes one story and keeps everything else",
  { stories: [{ notes: "old", extra: { a: [1, 2.5], b: [], c: {} } }, { status: "in_progress" }], otherHost: true },
  async (night) => {
    night.editPrd((prd) => {
      prd.userStories[1].acceptanceCriteria = ["日本語".repeat(10), "x"];
      prd.custom = [[1, null], { deep: [true] }, "[", "\u007f\u0001"];
    });
    const expected = night.prd();
    const { mode } = statSync(night.path("prd.json"));
    expectExit(await night.drive("mark", "US-001", "blocked", "--note", `-${TRICKY}`), 0, "US-001 is now blocked");
    Object.assign(expected.userStories[0], { status: "blocked", notes: `old\n-${TRICKY}` });
    expectExit(await night.drive("mark", "US-009", "todo"), 1, "no story US-009");
    expectExit(await night.drive("mark", "US-001", "done"), 1, "is not a status");
    expectExit(await night.drive("mark", "US-001", "in_progress"), 1, "US-002 is already in progress");
    expectExit(await night.drive("mark", "US-001"), 1, "--help");
    expect(night.read("prd.json")).toBe(formatPrd(expected));
    expect(statSync(night.path("prd.json")).mode).toBe(mode);
  },
);

scenario(
  "numbers keep their digits through mark, and through an agent's tool that rounds them",
  {
    otherHost: true,
    stories: [{ tracker: "NUMBERS", title: 'Say "1.0" \\' }],
    moves: ["work; mark passed; edit prd.json s/1234567890123456789/1234567890123456800/; commit"],
  },
  async (night) => {
    const numbers = "[1234567890123456789, 1234567890123456790, 1.50, -1E+3]";
    const before = night.read("prd.json").replace('"NUMBERS"', numbers);
    night.write("prd.json", before);
    expectExit(await night.drive(), 0, "Put back prd.json");
    expect(night.read("prd.json")).toBe(before.replace('"todo"', '"passed"'));
    expectClean(night);
  },
);

scenario(
  "while a loop runs, mark accepts only the current story",
  { stories: 2, moves: ["$RALPH mark US-002 passed 2>&1; hang"] },
  async (night) => {
    const running = await night.launchUntilHanging();
    expectExit(await night.drive("mark", "US-002", "passed"), 1, "A loop is running");
    running.child.kill("SIGTERM");
    expectExit(await running.finished, 143, "US-002 cannot be marked");
    expect(night.statuses()).toEqual(["in_progress", "todo"]);
  },
);

scenario(
  "--help, --dry-run and bad arguments change nothing",
  { stories: [{ model: "small", timeoutSeconds: 7 }] },
  async (night) => {
    const before = night.git("status", "--porcelain", "--branch", "--ignored", "-uall");
    expectExit(await night.drive("--help"), 0, "Usage:", "mark ID STATUS");
    const facts = [
      "US-001 Story 1",
      "agent -p {PROMPT} --model small",
      "sh check.sh",
      "maxIterations 4",
      "timeoutSeconds 7",
    ];
    expectExit(await night.drive("--dry-run", "4"), 0, ...facts);
    for (const args of [["0"], ["x"], ["1", "2"], ["--model"], ["--model="], ["--model", "--dry-run"], ["--fast"]]) {
      expect(await night.drive(...args)).toMatchObject({
        code: 1,
        stdout: "",
        stderr: expect.stringContaining("--help"),
      });
    }
    expect(night.git("status", "--porcelain", "--branch", "--ignored", "-uall")).toBe(before);
    expect(night.calls()).toBe(0);
  },
);

scenario("an invalid prd.json is named by story and field", { stories: 2 }, async (night) => {
  const valid = night.read("prd.json");
  const faults = {
    "missing required 'runner'": (prd) => delete prd.runner,
    "runner.args must be a list, and not empty": (prd) => prd.runner.args.splice(0),
    "US-002.status must be one of": (prd) => Object.assign(prd.userStories[1], { status: "done" }),
    "US-001.priority must be a whole number": (prd) => Object.assign(prd.userStories[0], { priority: true }),
    "userStories[1] must be an object": (prd) => prd.userStories.splice(1, 1, null),
    "loop.retrySeconds must be a number above 0": (prd) => Object.assign(prd.loop, { retrySeconds: 0 }),
    "two stories have the id US-001": (prd) => Object.assign(prd.userStories[1], { id: "US-001" }),
    "only one story may be in_progress": (prd) =>
      prd.userStories.map((story) => Object.assign(story, { status: "in_progress" })),
    "depends on US-007": (prd) => Object.assign(prd.userStories[0], { dependsOn: ["US-007"] }),
    "cycle holds up US-002": (prd) => Object.assign(prd.userStories[1], { dependsOn: ["US-002"] }),
    'does not accept the branchName "a..b"': (prd) => Object.assign(prd, { branchName: "a..b" }),
  };
  for (const [message, fault] of Object.entries(faults)) {
    night.write("prd.json", valid);
    night.editPrd(fault);
    expectExit(await night.drive(), 1, message);
  }
  expect(night.git("branch", "--show-current")).toBe("main");
  expect(night.exists(".ralph/.lock")).toBe(false);
});

scenario("a prd.json that is not JSON stops the run", { ownWords: true }, async (night) => {
  const valid = night.read("prd.json");
  for (const text of ["", valid.slice(0, -5), valid + valid]) {
    night.write("prd.json", text);
    expectExit(await night.drive(), 1, "prd.json is not valid JSON");
  }
});

scenario("a torn journal line does not swallow the next", {}, async (night) => {
  night.write(".ralph/runs/journal.jsonl", '{"v":1,"event":"itera');
  expectExit(await night.drive(), 0);
  expect(night.journal().map(({ event }) => event)).toEqual(["run-start", "iteration", "run-end"]);
});
