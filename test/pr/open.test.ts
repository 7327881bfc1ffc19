// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createHosted } from "./support.ts";

const SECRET = "s3cret_value*of-the-key";

test("it opens a draft, keeps a person's edits, and marks it ready once the feature is finished", async (context) => {
  const stories = [
    { title: "Save a note", source: "standard input#12" },
    { title: "List notes", source: "standard input#13" },
    { title: "Row of a spreadsheet", source: "plan.csv#14", status: "passed" },
    { title: "Not that issue", source: "plan.csv#15" },
    { title: "No such issue", source: "plan.csv#99" },
  ];
  const run = await createHosted(context, { stories, prd: { description: "Keep notes, which fixes #3." } });
  const { github } = run;
  for (const [number, title] of [
    [12, "Save a note"],
    [13, "List notes"],
    [14, "Row of a spreadsheet"],
    [15, "A crash"],
  ])
    github.addIssue(github.repository, number, title);
  // Three forks have a branch of the same name, so that ours is on a later page.
  const stranger = github.addRepository("stranger/notes", run.root, github.repository);
  const addStrangers = () => github.addPullRequest(github.repository, stranger, { headRefName: BRANCH });
  addStrangers();
  for (const id of ["US-001", "US-004", "US-005"]) run.land(id);

  expectExit(await run.cli("pr"), 0, "Opened a draft pull request into main: https://github.com/acme/notes/pull/17");
  const ours = github.pullRequests()[1];
  expect(run.pushedTip()).toBe(run.git("rev-parse", "HEAD"));
  expect(ours).toMatchObject({ title: "Keep notes, which fixes `#3`", isDraft: true, baseRefName: "main" });
  expect(ours.body.match(/Closes .*/g)).toEqual(["Closes #12."]);

  for (const _ of [1, 2]) addStrangers();
  Object.assign(ours, { title: "Mine", body: `Read this first.\n\n${ours.body}\n\nThanks.`.replaceAll("\n", "\r\n") });
  run.land("US-002");
  github.refusals.markPullRequestReadyForReview = "Resource not accessible by integration";
  expectExit(await run.cli("pr"), 0, "could not be marked as ready: Resource not accessible", "Updated the pull");
  github.refusals = {};
  // The checkout is on another branch, which has no backlog.
  const lastRun = { v: 1, event: "run-start", time: "2026-01-31T10:00:00Z", run: "1", runtime: "run", branch: BRANCH };
  run.write(".ralph/runs/journal.jsonl", `${JSON.stringify(lastRun)}\n`);
  run.git("switch", "-q", "main");
  expectExit(await run.cli("pr"), 0, "It is now ready for review.");
  expect(ours).toMatchObject({ title: "Mine", isDraft: false });
  expect(ours.body).toMatch(
    /^Read this first\.\r\n\r\n<!--.*5 of 5 passed.*Closes #12\. Closes #13\..*-->\r\n\r\nThanks\.$/s,
  );
  expect(ours.body).not.toMatch(/checkout|Not running/);

  // A person who makes it a draft again has their reasons.
  ours.isDraft = true;
  github.mutations.length = 0;
  expectExit(await run.cli("pr"), 0, "The pull request is up to date");
  expect(github.mutations).toEqual([]);
});

test("from a fork it goes to the parent, and one that was closed or merged is not opened again unasked", async (context) => {
  const run = await createHosted(context, { stories: 2 });
  const { github } = run;
  run.git("clone", "-q", "--bare", "../remote.git", "../fork.git");
  const fork = github.host("me/notes", "fork.git", github.repository);
  run.git("remote", "add", "fork", "https://github.com/me/notes.git");
  run.git("config", "remote.pushDefault", "fork");
  github.hasDrafts = false;
  const first = run.land("US-001");
  expectExit(await run.cli("pr"), 0, "Opened a pull request into main: https://github.com/acme/notes/pull/1");
  expect([run.pushedTip(), run.pushedTip("fork.git")]).toEqual(["", first]);
  const [pullRequest] = github.pullRequests();
  expect(pullRequest.headRepository).toBe(fork);

  github.end(pullRequest, "MERGED");
  expectExit(await run.cli("pr"), 0, "was merged: https://github.com/acme/notes/pull/1", "plop-ralph next");
  run.land("US-002");
  expectExit(await run.cli("pr"), 1, `was merged at ${first.slice(0, 7)}`, "pr --new");
  pullRequest.state = "CLOSED";
  expectExit(await run.cli("pr"), 1, "was closed without a merge");
  expect(run.pushedTip("fork.git")).toBe(first);
  expectExit(await run.cli("pr", "--new"), 0, "/pull/2");
});

test("no secret, nothing that the hook refuses and no forced push leaves", async (context) => {
  const run = await createHosted(context, { stories: 2 });
  run.env.PAYMENT_KEY = SECRET;
  const clean = run.land("US-001");
  const leaky = run.land("US-002", "config.js", `key = "${SECRET}"\n`);
  // The tip tracks it, which under `run` would make it no secret.
  expectExit(await run.cli("pr"), 1, `${leaky.slice(0, 7)} cannot be pushed: its commit holds a secret, in config.js`);
  run.land("US-002", "config.js", "key = process.env.PAYMENT_KEY\n");
  expectExit(await run.cli("pr"), 1, `${leaky.slice(0, 7)} cannot be pushed`);

  run.git("reset", "-q", "--hard", clean);
  run.write(".git/hooks/pre-push", '#!/bin/sh\necho "saw $(cat US-001.txt) and [$RALPH_PUSH_TOKEN]"; exit 1\n', 0o755);
  run.write("US-001.txt", "uncommitted\n");
  const hooked = await run.cliWith({ env: { RALPH_PUSH_TOKEN: "the-push-token" } }, "pr");
  expectExit(hooked, 1, "the pre-push hook refused", "saw work and []");
  expect(run.pushedTip()).toBe("");

  fs.rmSync(run.path(".git/hooks/pre-push"));
  const theirs = run.git("commit-tree", "-p", clean, "-m", "A reviewer's suggestion", `${clean}^{tree}`);
  run.git("push", "-q", join(run.top, "remote.git"), `${theirs}:refs/heads/${BRANCH}`);
  run.land("US-002");
  expectExit(await run.cli("pr"), 1, `origin/${BRANCH} has commits that ${BRANCH} here lacks`, "plop-ralph sync");
  expect([run.pushedTip(), run.github.mutations]).toEqual([theirs, []]);
});

test("a body over GitHub's limit is shortened, and keeps what needs a person", async (context) => {
  const long = (word) => `${word} `.repeat(3000);
  const blocked = (notes) => ({ status: "blocked", notes });
  const stories = [
    ...Array.from({ length: 8 }, () => ({ acceptanceCriteria: [long("evidence")] })),
    blocked(long("A very long story indeed")),
    blocked(`Which database? I tried ${SECRET}`),
  ];
  const run = await createHosted(context, { stories });
  for (const { id } of run.prd().userStories.slice(0, 8)) run.land(id);
  // The user has pushed it, secret and all.
  run.git("push", "-q", "origin", BRANCH);
  run.env.PAYMENT_KEY = SECRET;
  const byHand = "Opened by hand. ".repeat(1000);
  const pullRequest = run.github.addPullRequest(run.github.repository, run.github.repository, {
    headRefName: BRANCH,
    body: byHand,
  });
  expectExit(await run.cli("pr"), 0, "Updated the pull request");
  expect(pullRequest.body.startsWith(byHand)).toBe(true);
  expect(pullRequest.body).toMatch(/Needs you.*A very long story.*Which database\? I tried \\\*.*US-008 Story 8/s);
  expect(pullRequest.body).toMatch(/Evidence.*And 7 more\..*This is shortened to fit/s);
  const { stdout } = await run.cli("report");
  expect(stdout.length).toBeGreaterThan(200_000);
  expect(pullRequest.body + stdout).not.toContain("s3cret");
});

test("it says what is missing, and pushes nothing", async (context) => {
  const run = await createHosted(context, { prd: { baseBranch: "release" } });
  const byHand = "use this as its text: plop-ralph report";
  expectExit(await run.cli("pr"), 1, `nothing to merge, since ${BRANCH} does not exist yet`);
  run.git("branch", "release");
  run.land("US-001");
  expectExit(await run.cli("pr"), 1, "is to be merged into release, which acme/notes does not have");
  run.git("push", "-q", "origin", "HEAD:release");
  expectExit(await run.cli("pr"), 1, `nothing to merge: release has every commit of ${BRANCH}`);
  expectExit(await run.cli("pr", "--dry-run"), 1, "--dry-run goes with --feedback");

  for (const GH_TOKEN of ["", "an-expired-token"])
    expectExit(await run.cliWith({ env: { GH_TOKEN } }, "pr"), 1, "gh is not logged in to github.com", byHand);
  run.git("remote", "set-url", "origin", "https://gitlab.invalid/acme/notes.git");
  expectExit(await run.cli("pr"), 1, "The remote origin is not on GitHub", byHand);
  fs.rmSync(join(run.bin, "gh"));
  expectExit(await run.cli("pr"), 1, "This needs gh", byHand);
  expect(run.pushedTip()).toBe("");
});
