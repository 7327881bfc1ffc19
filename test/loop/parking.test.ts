// Parking undoes exactly the story's commits.
// @module-tag slow
import { utimesSync } from "node:fs";
import { expect } from "vitest";
import { BRANCH } from "../support/loop.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

const numbered = (changes = {}) =>
  Array.from({ length: 12 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}\n`).join("");

scenario(
  "a commit that the user makes while the agent works outlives parking, and the agent's unnamed ones do not",
  {
    loop: { stuckThreshold: 1 },
    moves: [
      `work early; git add -A; git commit -qm wip; signal hanging; await go
      work broken; finish`,
    ],
  },
  async (night) => {
    const { finished } = await night.launchUntilHanging();
    night.write("hotfix.txt", "");
    night.commitAll("fix: my own hotfix (US-001)");
    night.write("../stage/go", "");
    expectExit(await finished, 2, "    broken\n    early\n", "alone:\n    hotfix.txt");
    expect(["hotfix.txt", "early", "broken"].map(night.exists)).toEqual([true, false, false]);
    night.git("cherry-pick", night.refs("parked")[0]);
    expect(["hotfix.txt", "early", "broken"].map(night.exists)).toEqual([true, true, true]);
  },
);

scenario(
  "parked work that the user picks back is the story's again, to be parked or to pass",
  { moves: ["work; mark blocked", "mark blocked", "mark passed"] },
  async (night) => {
    expectExit(await night.drive(), 2);
    for (const [code, isOnBranch] of [
      [2, false],
      [0, true],
    ]) {
      night.git("cherry-pick", night.prd().userStories[0].notes.split(" ").at(-1));
      night.write("mine.txt", `${code}`);
      night.commitAll("fix: my part (US-001)");
      await night.drive("mark", "US-001", "todo");
      expectExit(await night.drive(), code);
      expect(["US-001.txt", "mine.txt"].map(night.exists)).toEqual([isOnBranch, true]);
    }
    // Work that has passed once does not pass the story again.
    await night.drive("mark", "US-001", "todo");
    await night.drive("1");
    expect(night.outcomes()).toEqual(["blocked", "blocked", "passed", "no-change"]);
  },
);

scenario(
  "parking reaches past the user's commits between runs, line by line where they share a file",
  {
    stories: 2,
    loop: { stuckThreshold: 2 },
    moves: [
      "work broken; edit shared.txt 's/line 2$/agent/'; edit clash.txt 's/line 2$/agent/'; finish",
      "edit shared.txt 's/line 6$/draft/'; edit also.txt 's/line 6$/draft/'",
      "finish",
    ],
  },
  async (night) => {
    for (const file of ["shared.txt", "clash.txt", "also.txt"]) night.write(file, numbered());
    night.commitAll("Scaffold");
    await night.drive("1");
    night.write("shared.txt", numbered({ 2: "agent", 11: "user" }));
    night.write("also.txt", numbered({ 11: "user" }));
    night.write("clash.txt", numbered({ 2: "agent, then user" }));
    night.commitAll("fix: US-001 needs this");
    expectExit(await night.drive(), 2, "alone:\n    also.txt\n    clash.txt\n    shared.txt");
    expect(night.statuses()).toEqual(["blocked", "passed"]);
    for (const file of ["shared.txt", "also.txt"]) expect(night.read(file)).toBe(numbered({ 11: "user" }));
    expect(night.read("clash.txt")).toBe(numbered({ 2: "agent, then user" }));
    expectClean(night);
  },
);

scenario(
  "a teammate's commits that the agent pulled in stay, and its own from before and after go",
  {
    moves: [
      `unset GIT_COMMITTER_DATE; git merge -q --ff-only first; work before; commit; git merge -q --no-edit second
      work after; git add -A; git commit -qm 'Add the thing [US-001]'; mark blocked`,
    ],
  },
  async (night) => {
    night.commitAll("Scaffold");
    for (const name of ["first", "second"]) {
      night.git("switch", "-qc", name, "main");
      night.write(name, "");
      night.git("add", name);
      night.git("commit", "-qm", `Add ${name} (US-001)`, "--author=Teammate <teammate@example.com>");
    }
    night.git("switch", "-q", "main");
    expectExit(await night.drive(), 2);
    expect(["first", "second", "before", "after"].map(night.exists)).toEqual([true, true, false, false]);
  },
);

scenario(
  "a story that the user blocks or removes between runs has its work parked",
  { stories: 3, moves: ["work broken; finish; work draft", "work broken; finish", "finish"] },
  async (night) => {
    await night.drive("1");
    expectExit(await night.drive("mark", "US-001", "blocked"), 0, "parks it");
    expectExit(await night.drive("1"), 1, "The work of US-001 is parked");
    expect(night.prd().userStories[0].notes).toContain(night.refs("parked")[0]);
    night.editPrd((prd) => prd.userStories.splice(1, 1));
    expectExit(await night.drive(), 2, "The work of US-002 is parked");
    expect(night.statuses()).toEqual(["blocked", "passed"]);
    expect(night.git("show", `${night.refs("parked")[0]}:draft`)).toBe("work of call 1");
  },
);

scenario(
  "a story keeps its commits through a new title and a rebase",
  { moves: ["work broken; git add -A; git commit -qm wip; finish", "mark blocked"] },
  async (night) => {
    night.commitAll("Scaffold");
    await night.drive("1");
    night.write("fix.txt", "");
    night.commitAll("fix: help it along (US-001)");
    night.git("switch", "-q", "main");
    night.write("mine.txt", "");
    night.commitAll("Mine");
    night.git("rebase", "-q", "main", BRANCH);
    night.editPrd((prd) => Object.assign(prd.userStories[0], { title: "A better title" }));
    expectExit(await night.drive(), 2);
    expect(["mine.txt", "fix.txt", "broken", "US-001.txt"].map(night.exists)).toEqual([true, true, false, false]);
  },
);

scenario(
  "earlier work still counts after the user commits a fix, and the fix alone does not",
  { stories: 2, moves: ["finish", "mark passed", "echo Hm", "mark passed"] },
  async (night) => {
    night.write("broken", "");
    night.commitAll("Break");
    await night.drive("1");
    night.git("rm", "-q", "broken");
    night.commitAll("Fix");
    await night.drive("2");
    night.write("mine.txt", "");
    night.commitAll("Mine");
    await night.drive("1");
    expect(night.outcomes()).toEqual(["checks-failed", "passed", "unfinished", "no-change"]);
  },
);

scenario(
  "a branch that is made afresh starts with fresh attempts",
  { moves: ["work broken; finish"] },
  async (night) => {
    night.commitAll("Scaffold");
    await night.drive("2");
    night.git("switch", "-q", "main");
    night.git("branch", "-qD", BRANCH);
    await night.drive("1");
    expect(night.events("iteration").map(({ attempt }) => attempt)).toEqual([1, 2, 1]);
  },
);

scenario(
  "parking leaves no cherry-pick, patch or bisection open",
  {
    stories: 3,
    moves: [
      "git cherry-pick other~ other",
      'git format-patch -1 --stdout other~ >"$STAGE/patch"; git am "$STAGE/patch"',
      "git bisect start",
    ].map((open) => `work check.sh '# ours'; commit; { ${open}; } >/dev/null 2>&1; mark blocked`),
  },
  async (night) => {
    night.commitAll("Scaffold");
    night.git("switch", "-qc", "other");
    for (const text of ["# one\n", "# two\n"]) {
      night.write("check.sh", text);
      night.commitAll("Theirs");
    }
    night.git("switch", "-q", "main");
    for (const code of [1, 1, 2]) {
      expectExit(await night.drive("1"), code);
      expect(night.git("status")).toBe(`On branch ${BRANCH}\nnothing to commit, working tree clean`);
    }
  },
);

scenario(
  "a folder that became a link is resumed, and parked with a thousand other files",
  {
    stories: 2,
    ownWords: true,
    moves: [
      "mkdir site; mv docs site/docs; ln -s site/docs docs",
      'mkdir many; i=1000; while [ $i -lt 2000 ]; do : >"many/$i"; i=$((i + 1)); done; mark blocked',
      "finish",
    ],
  },
  async (night) => {
    night.write("docs/page.md", "A page\n");
    night.commitAll("Scaffold");
    expectExit(await night.drive("1"), 1, "uncommitted: docs/page.md, docs, site/docs/page.md");
    expectExit(await night.drive(), 2, "and 983 more");
    expect([night.read("docs/page.md"), night.exists("site"), night.exists("many")]).toEqual([
      "A page\n",
      false,
      false,
    ]);
    expect(night.git("ls-tree", "--name-only", `${night.refs("parked")[0]}:many`).split("\n")).toHaveLength(1000);
    night.git("update-ref", "-d", night.refs("parked")[0]);
  },
);

scenario(
  "a file whose line ends git would convert is no work once it is parked",
  { stories: 2, moves: ["work run.bat; work; commit; mark blocked", "finish"] },
  async (night) => {
    night.write("run.bat", "one\r\ntwo\r\n");
    night.commitAll("Scaffold");
    // An old file is not looked at again, so git first sees its line ends when parking writes it.
    utimesSync(night.path("run.bat"), 1, 1);
    night.git("update-index", "--refresh");
    night.write(".gitattributes", "*.bat text eol=crlf\n");
    night.git("add", ".gitattributes");
    night.git("commit", "-qm", "Convert line ends");
    expectExit(await night.drive(), 2);
    expect([night.statuses(), night.read("run.bat")]).toEqual([["blocked", "passed"], "one\r\ntwo\r\n"]);
  },
);

scenario(
  "a sign-off names the author, and the commit is still known as the story's",
  {
    otherHost: true,
    moves: [
      `work; git add -A; git commit -qsm 'Make a start'
      work older; git add -A; (unset GIT_COMMITTER_DATE; GIT_COMMITTER_NAME='Test (ralph US-001)' git commit -qm 'Marked as before')
      mark blocked`,
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 2);
    const signed = night.git(
      "log",
      "--grep=Make a start",
      "--format=%an <%ae>%n%(trailers:key=Signed-off-by,valueonly)",
    );
    expect(signed.split("\n")).toEqual(Array(2).fill("Test <test@example.com>"));
    expect(["US-001.txt", "older"].map(night.exists)).toEqual([false, false]);
  },
);
