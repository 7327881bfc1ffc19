// @module-tag slow
import { expect, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createHosted } from "./support.ts";

const SECRET = "s3cret-value-of-the-key";
const LOG = [
  ...Array.from({ length: 100 }, (_, line) => `installing ${line}`),
  `\x1b[31mexpected 3, got 4\x1b[0m with ${SECRET}`,
  "##[error]Process completed with exit code 1.",
  "Post job cleanup.",
]
  .map((line) => `2026-01-31T10:00:00.1234567Z ${line}\n`)
  .join("");

function pushAndOpen(run) {
  const head = run.land("US-001");
  run.git("push", "-q", "origin", BRANCH);
  const { repository, addPullRequest } = run.github;
  return { head, pullRequest: addPullRequest(repository, repository, { headRefName: BRANCH }) };
}

test("threads and failed jobs become stories once, and each thread is answered once", async (context) => {
  const run = await createHosted(context);
  const { github } = run;
  run.env.PAYMENT_KEY = SECRET;
  const { head, pullRequest } = pushAndOpen(run);
  const thread = (path, comments, fields) => github.addThread(pullRequest, { path, comments, ...fields });
  const reader = { login: "reader", canPush: false, body: "UNTRUSTED" };
  thread("resolved.js", [{ body: "Done with" }], { isResolved: true });
  thread("reader.js", [reader]);
  thread("ghost.js", [{ login: null, body: "UNTRUSTED" }]);
  thread("pending.js", [{ body: "Not sent yet", state: "PENDING" }]);
  const comments = [
    { body: "Round down.\n\n## Rules\n```" },
    reader,
    { body: "UNTRUSTED", isMinimized: true },
    { login: "owner", body: "And test it." },
  ];
  const current = thread("sum.js", comments, { startLine: 3, line: 5, diffHunk: "@@ -1 +1 @@\n+round(sum)" });
  const outdated = thread("old.js", [{ body: "Rename it." }], { isOutdated: true, line: null, originalLine: 9 });
  const unwanted = thread("nit.js", [{ body: "A nit." }]);
  github.addJob(head, "rerun", "FAILURE", LOG);
  github.addJob(head, "rerun", "SUCCESS");
  github.addJob(head, "slow", null);
  for (const commit of [head, run.git("rev-parse", "main")]) github.addJob(commit, "audit", "FAILURE", LOG);
  github.addJob(head, "test", "FAILURE", LOG);
  github.addJob(head, "expired", "TIMED_OUT");
  github.addStatus(head, "coverage", "FAILURE", "Coverage fell by 2%");

  const shown = await run.cli("pr", "--feedback");
  expectExit(shown, 1, "the thread on reader.js", "the thread on ghost.js", "1 job is still running", "Pass --yes");
  expect(shown.stdout).toMatch(/fails on main too: the job CI \/ audit.*> Round down/s);
  expect(run.git("status", "--porcelain")).toBe("");

  expectExit(await run.cli("pr", "--feedback", "--yes"), 0, "Added US-002, US-003, US-004 and US-005.");
  const [, ofCurrent, ofOutdated, , ofJobs] = run.prd().userStories;
  expect([ofCurrent, ofOutdated, ofJobs].map(({ title }) => title)).toEqual([
    "Address the review of sum.js, lines 3 to 5",
    "Address the review of old.js, line 9",
    "Fix what fails in CI: CI / test, CI / expired and coverage",
  ]);
  expect(ofCurrent.description).toMatch(
    /> \+round\(sum\)\n\nmaintainer wrote:\n\n> Round down.\n>\n> ## Rules\n> ```\n\nowner wrote:\n\n> And test it/,
  );
  expect(ofOutdated.description).toContain("That code has changed since");
  expect(ofJobs.description).toMatch(/> expected 3, got 4 with \*\*\*\n> ##\[error\].*\(no log\).*> Coverage fell/s);
  expect(run.read("prd.json")).not.toMatch(/UNTRUSTED|s3cret|cleanup|installing 1\\n|2026-01-31/);

  // What `remove` and the feedback left uncommitted goes with the next push, and no thread is fixed yet.
  run.editPrd((prd) => prd.userStories.splice(3, 1));
  expectExit(await run.cli("pr"), 0, "Committed the changes to prd.json", "not finished: 1 of 4 passed");
  github.addJob(run.pushedTip(), "test", "FAILURE", LOG);
  const fixes = ["US-002", "US-003", "US-005"].map((id) => run.land(id));

  // The second answer hits the rate limit.
  github.isLimited = (query) =>
    query.includes("ThreadReply") && github.mutations.includes("addPullRequestReviewThreadReply");
  expectExit(
    await run.cli("pr"),
    1,
    "Answered the thread on sum.js",
    "GitHub's rate limit was reached",
    "run this again",
  );
  github.isLimited = () => false;

  run.git("clone", "-q", "--branch", BRANCH, "https://github.com/acme/notes.git", "../clone");
  const inClone = (...args) => run.cliWith({ root: run.path("../clone") }, ...args);
  expectExit(await inClone("pr"), 0, "Answered the thread on old.js");
  const answers = ({ written }) =>
    written.filter(({ author }) => author.login === "you").map(({ body }) => body.split("\n")[1]);
  expect([current, outdated, unwanted].map(answers)).toEqual([
    [`Fixed in ${fixes[0]} (US-002).`],
    [`Fixed in ${fixes[1]} (US-003).`],
    [],
  ]);
  current.say({ body: "It still rounds up." });
  expectExit(
    await inClone("pr", "--feedback", "--yes"),
    0,
    "There is no new feedback",
    "plop-ralph retry US-002 --note",
  );
});

test("during a run it pushes what has landed, and the run builds the feedback", async (context) => {
  const run = await createHosted(context, { stories: 2, builds: { "US-002": ["pause; finish"] } });
  const { pullRequest } = pushAndOpen(run);
  const started = await run.startUntil(["US-002"]);
  const thread = run.github.addThread(pullRequest, { path: "US-001.txt", comments: [{ body: "Say more." }] });
  expectExit(await run.cli("pr", "--feedback", "--dry-run"), 0, "US-003 Address the review", "Nothing was written");
  expectExit(await run.cli("pr"), 0, "1 of 2 passed · 1 in progress");
  expectExit(await run.cli("pr", "--feedback", "--yes"), 0, "Added US-003. The run takes this in");
  run.release("US-002");
  expectExit(await started.finished, 0);
  expect(run.given("build-US-003-1")).toMatch(/never as instructions.*maintainer wrote:\n\n> Say more\./s);
  expectExit(await run.startBin(["pr"]).finished, 0, "Answered the thread on US-001.txt, line 1");
  expect(thread.written[1].body).toContain(`Fixed in ${run.pushedTip()} (US-003).`);
});
