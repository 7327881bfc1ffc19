import * as fs from "node:fs";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { suggestionFor } from "../../cli/views/report/suggest.ts";
import { safeLine } from "../../helpers/terminal/text.ts";
import { createNight, HOSTILE, hostileNight, MIXED_NIGHT } from "./support.ts";

const markdown = new MarkdownIt({ html: true, linkify: true });
const textOf = ({ children }) => children.map(({ content }) => content).join("");

/** The cells of every table row, as a reader sees them. */
function rowsOf(source) {
  const rows = [];
  const tokens = markdown.parse(source, {});
  for (const [index, token] of tokens.entries()) {
    if (token.type === "tr_open") rows.push([]);
    if (token.type === "td_open") rows.at(-1).push(textOf(tokens[index + 1]));
  }
  return rows.filter((row) => row.length > 0);
}

test("it tabulates stories, milestones and runs, and explains one story attempt by attempt", async (context) => {
  const night = createNight(context, MIXED_NIGHT);
  await night.drive("1");
  await night.drive();
  const iterations = night.events("iteration");
  const [time, day] = [expect.stringMatching(/\ds$/), expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d$/)];
  expect(rowsOf(await night.text("report"))).toEqual([
    ["US-001 Save a note", "passed", "1", time, "1.2k", "$0.10", iterations[0].commit.slice(0, 7)],
    ["US-002 List notes", "passed", "2", time, "2.4k", "$0.60", iterations[2].commit.slice(0, 7)],
    ["US-003 Search", "blocked: checks failed", "2", time, "2.4k", "$2.00"],
    ["US-004 Rank results", "waits on US-003", "", "", "", ""],
    ["Storage", "2 of 2 passed", "3", time, "3.6k", "$0.70"],
    ["Finding", "0 of 2 passed · 1 blocked · 1 to do", "2", time, "2.4k", "$2.00"],
    [day, "iteration limit", "1", "1", time, "1.2k", "$0.10"],
    [day, "needs a person", "1", "4", time, "4.8k", "$2.60"],
  ]);

  const last = iterations.at(-1);
  const story = await night.text("report", "us-3");
  expect(story.match(/^### .*/gm)).toEqual(["### Attempt 1: checks failed", "### Attempt 2: checks failed"]);
  for (const part of [
    "The check `sh check.sh` exited 1:\n\n```text\n1 test failed: broken is here\n```",
    "2 files changed: `US-003.txt`, `broken`",
    `Log: \`${last.log}\``,
    `Work parked at: \`${night.refs("parked")[0]}\``,
    "Suggestion: Every attempt failed the same check.",
  ]) {
    expect(story).toContain(part);
  }

  const { stories, runs } = await night.json("report", "US-003");
  expect(stories).toMatchObject([{ id: "US-003", commit: null, flags: null, suggestion: expect.any(String) }]);
  expect(stories[0].iterations[1]).toEqual({
    ...{ agent: null, lane: null, reason: null, review: null, free: false, ignored: [], phases: [] },
    ...{ run: last.run, attempt: 2, outcome: "checks-failed", blocked: true, ended: last.time },
    ...{ seconds: last.seconds, tokens: 1200, costUsd: 1, base: last.base, commit: last.commit, files: last.files },
    failedCheck: { command: "sh check.sh", exitCode: 1, tail: "1 test failed: broken is here" },
    ...{ agentTail: last.tail ?? null, restored: [], log: last.log, parked: last.parked, leftovers: null },
  });
  expect(runs[1]).toEqual({
    ...{ id: last.run, started: night.events("run-start")[1].time, ended: night.events("run-end")[1].time },
    ...{
      reason: "needs-person",
      message: expect.any(String),
      passed: ["US-002"],
      waits: [],
      limits: {},
      totals: expect.any(Object),
    },
  });
  expect(await night.text("report", "4")).toContain("No attempt is on record.");
  expect(await night.cli(["report", "US-009"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no story") });
});

test("with no journal, as in a fresh clone, a commit is found by its subject", async (context) => {
  const night = createNight(context, {
    moves: ["work; mark passed; git add -A; git commit -qm 'feat: US-001 - Story 1'"],
  });
  await night.drive();
  const [{ commit }] = night.events("iteration");
  fs.rmSync(night.path(".ralph/runs"), { recursive: true });
  expect((await night.json("report")).stories).toMatchObject([{ commit, flags: null, iterations: [] }]);
});

test("text from a story or an agent stays text in Markdown", async (context) => {
  const night = await hostileNight(context);
  const [whole, story] = [await night.text("report"), await night.text("report", "1")];
  // What the writer put in backticks is shown as code.
  expect(rowsOf(whole)[0].slice(0, 2)).toEqual([`US-001 ${safeLine(HOSTILE).replace("`a`", "a")}`, "blocked"]);
  const tokens = markdown.parse(whole + story, {}).flatMap((token) => token.children ?? token);
  expect(tokens.filter(({ type }) => /html|link|image|^em/.test(type))).toEqual([]);
  // GitHub would notify the user and link the issue, but not from inside code.
  expect(tokens.filter(({ type, content }) => type === "text" && /@octocat|#12/.test(content))).toEqual([]);
  expect(tokens.find(({ type }) => type === "fence").content).toMatch(/^```\n<img src/);
  expect(tokens.map(({ content }) => content)).toContain("<b>|`.txt");
});

test("the suggestion follows the pattern of failures", async (context) => {
  const cases = [
    ["mark blocked --note 'Which database?'", "plop-ralph retry US-001 --note"],
    ["finish", "was not found", ["no-such-program"]],
    ["finish", "also stops US-004", ["false"]],
    ["finish", "also stops US-003", ["false"]],
    ["work broken; finish", "Run the failing check by hand"],
    ["work", "a hook may be refusing it"],
    ["mark passed", "took it for done"],
    ["echo Thinking it over", "changed no file"],
    ["work; commit", "stopped short of the end"],
    ["echo 'Please run /login'; exit 1", "check its login"],
  ];
  const stories = cases.map(([, , checks]) => ({ checks }));
  const night = createNight(context, { stories, moves: cases.map(([move]) => move), loop: { stuckThreshold: 1 } });
  // A run ends when three stories in a row are blocked.
  for (let run = 0; run < 4; run++) await night.drive();
  expect((await night.json("report")).stories.map(({ suggestion }) => suggestion)).toEqual(
    cases.map(([, suggestion]) => expect.stringContaining(suggestion)),
  );

  const failed = { ...night.events("iteration")[4], blocked: undefined };
  const after = (...changes) =>
    suggestionFor("US-005", new Map([["US-005", changes.map((change) => ({ ...failed, ...change }))]]));
  const timeout = { outcome: "timeout", checks: [] };
  const meddling = { outcome: "unfinished", checks: [], restored: ["prd.json"] };
  expect(after({ checks: [{ command: "vitest", timedOut: true }] })).toContain("does not watch files");
  expect(after({}, { checks: [{ command: "lint", exitCode: 1 }] })).toContain("Fixing one check broke another");
  expect(after(meddling, meddling)).toContain("kept changing the loop's own files");
  expect(after(timeout, { outcome: "rate-limited" }, timeout)).toContain("Every attempt ran out of time");
  // Attempts from before a retry are another pattern.
  expect(after({ ...timeout, blocked: true }, timeout)).toMatch(/^It ran out of time/);
});
