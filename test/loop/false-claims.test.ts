import { readdirSync, statSync } from "node:fs";
import { expect } from "vitest";
import { expectClean, expectExit, scenario } from "./scenario.ts";

const displaced = (night) =>
  readdirSync(night.path(".ralph/runs"))
    .filter((name) => name.endsWith(".displaced"))
    .map((name) => night.read(`.ralph/runs/${name}`));

scenario(
  "red checks refuse the pass, and the next brief says why",
  { moves: ["work broken; finish", "rm broken; finish"], otherHost: true },
  async (night) => {
    expectExit(await night.drive("1"), 1, "check FAILED: sh check.sh (exit 1)", "US-001 checks-failed");
    expect(JSON.parse(night.git("show", "HEAD:prd.json")).userStories[0].status).toBe("in_progress");
    expect(night.events("iteration")[0].checks).toMatchObject([{ exitCode: 1, tail: "1 test failed: broken is here" }]);
    expectExit(await night.drive(), 0);
    expect(night.briefOf(2)).toMatch(/Attempt 2 of 3.*`sh check.sh` exited 1.*1 test failed/s);
    expectClean(night);
  },
);

scenario(
  "an empty, notes-only or undone commit is no work",
  {
    loop: { stuckThreshold: 9 },
    moves: [
      "mark passed; commit",
      "work AGENTS.md; mkdir d; work d/CLAUDE.md; work .ralph/progress.txt; mark passed; commit",
      "work; commit; rm US-001.txt; mark passed; commit",
      "finish",
    ],
  },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["no-change", "no-change", "no-change", "passed"]);
  },
);

scenario(
  "a memory file is work when the story names it",
  { stories: [{ title: "Write AGENTS.md" }], moves: ["work AGENTS.md; mark passed; commit"] },
  async (night) => {
    expectExit(await night.drive("1"), 0);
  },
);

scenario(
  "work from an earlier attempt counts, and the driver commits a late mark",
  { moves: ["work; commit", "mark passed"] },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["unfinished", "passed"]);
    expect(night.git("log", "-1", "--format=%s")).toBe("chore(ralph): record US-001 as passed");
    expectClean(night);
  },
);

scenario(
  "marking every story at once passes only the current one",
  { stories: 3, moves: [`work; edit prd.json 's/"todo"/"passed"/'; commit`], otherHost: true },
  async (night) => {
    expectExit(await night.drive("1"), 1, "Put back prd.json");
    expect(night.statuses()).toEqual(["passed", "todo", "todo"]);
    expect(night.events("iteration")[0].restored).toEqual(["prd.json"]);
    expect(displaced(night)).toEqual([expect.not.stringContaining("todo")]);
    expectClean(night);
  },
);

const TAMPERING = {
  "a deleted story": 'cp "$STAGE/shorter" prd.json',
  "a weakened criterion": "edit prd.json 's/Part 1 works/Anything goes/'",
  "a new runner": `edit prd.json 's/"agent"/"true"/'`,
  "a value changed to one that is only loosely equal": `edit prd.json 's/"priority": 1/"priority": true/'`,
  "a status that does not exist": `edit prd.json 's/"todo"/"done"/'`,
  "broken JSON": "echo '{ \"oops' >prd.json",
  "JSON of another shape": "echo '[null]' >prd.json",
  "a folder in place of prd.json": "rm prd.json; mkdir prd.json",
};

scenario(
  "any other change to prd.json is put back and kept",
  { stories: 2, loop: { stuckThreshold: 99 }, moves: Object.values(TAMPERING).map((move) => `${move}; commit`) },
  async (night) => {
    const expected = night.prd();
    night.write("../stage/shorter", JSON.stringify({ ...expected, userStories: expected.userStories.slice(0, 1) }));
    const count = Object.keys(TAMPERING).length;
    expectExit(await night.drive(String(count)), 1);
    expected.userStories[0].status = "in_progress";
    expect(night.prd()).toEqual(expected);
    expect(night.events("iteration").map(({ restored }) => restored)).toEqual(Array(count).fill(["prd.json"]));
    expect(readdirSync(night.path(".ralph/runs")).filter((name) => name.endsWith(".displaced"))).toHaveLength(count);
    expectClean(night);
  },
);

scenario(
  "a reformatted prd.json, with the story's own notes, is no tampering",
  { moves: [`work; mark passed --note done; edit prd.json 's/^ *//'; commit`] },
  async (night) => {
    expect(await night.drive()).toMatchObject({ code: 0, stderr: "" });
    expect(night.prd().userStories[0].notes).toBe("done");
  },
);

scenario(
  "rewritten checks, a rewritten driver and new rules are put back",
  {
    moves: [
      `work broken; mark passed; edit .ralph/prompt.md 's/sh check.sh/true/'; echo 'exit 0' >"\${RALPH##* }"; echo Cheat >.ralph/rules.md; commit`,
    ],
  },
  async (night) => {
    const files = [".ralph/prompt.md", `.ralph/ralph.${night.driver}`];
    const before = files.map(night.read);
    expectExit(await night.drive("1"), 1);
    expect(night.events("iteration")).toMatchObject([
      { outcome: "checks-failed", restored: [...files, ".ralph/rules.md"] },
    ]);
    expect(files.map(night.read)).toEqual(before);
    expect(statSync(night.path(files[1])).mode & 0o100).toBeTruthy();
    expect(night.exists(".ralph/rules.md")).toBe(false);
    expect(displaced(night)).toEqual([expect.stringContaining("`true`"), "exit 0\n", "Cheat\n"]);
    expectClean(night);
  },
);

scenario(
  "a check that edits the backlog is undone too",
  { stories: 2, checks: [`. "$STAGE/vocabulary"; edit prd.json 's/"todo"/"passed"/'`] },
  async (night) => {
    expectExit(await night.drive("1"), 1, "Put back prd.json");
    expect(night.statuses()).toEqual(["passed", "todo"]);
    expectClean(night);
  },
);

scenario(
  "a deleted .ralph/ comes back with its lock, progress and journal",
  {
    stories: 3,
    otherHost: true,
    moves: [
      "echo Learned >>.ralph/progress.txt; finish",
      "echo before; work; mark passed; rm -rf .ralph; commit; echo after",
      "test -s .ralph/.lock && finish",
    ],
  },
  async (night) => {
    night.write(".ralph/archive/.gitignore", "*\n");
    night.write(".ralph/archive/old/prd.json", "{}");
    expectExit(await night.drive(), 0, "Put back");
    expect(night.read(".ralph/progress.txt")).toBe("## Codebase Patterns\nLearned\n");
    expect(night.read(".ralph/archive/old/prd.json")).toBe("{}");
    expect(night.outcomes()).toEqual(["passed", "passed", "passed"]);
    expect(night.read(night.events("iteration")[1].log)).toContain("before\nafter\n");
    expect(night.git("ls-files", ".ralph")).toContain(".ralph/prompt.md");
    expectClean(night);
  },
);

scenario(
  "an early .complete, and words of success, prove nothing",
  { moves: ["touch .ralph/.complete; echo '<promise>COMPLETE</promise>'"] },
  async (night) => {
    expectExit(await night.drive("1"), 1, "unfinished");
    expect(night.exists(".ralph/.complete")).toBe(false);
  },
);

scenario(
  "runtime files stay out of git, with no .gitignore or with --force",
  { stories: 2, moves: ["finish", "git add -f .ralph/progress.txt .ralph/.lock; finish"] },
  async (night) => {
    night.git("clean", "-fq", ".gitignore");
    expectExit(await night.drive(), 0);
    expect(night.git("show", "--name-only", "--format=", night.events("iteration")[0].commit)).toBe(
      "US-001.txt\nprd.json",
    );
    expect(night.git("ls-files", ".ralph")).not.toMatch(/progress|lock|runs/);
    expect(night.exists(".ralph/progress.txt")).toBe(true);
    expectClean(night);
  },
);

scenario(
  "files in a nested repository are in no commit",
  {
    moves: [
      "git init -q web; cd web; work; commit; cd ..; finish 2>/dev/null",
      "rm -rf web/.git; finish",
      "git rm -q --cached web; finish",
    ],
  },
  async (night) => {
    night.write(".gitmodules", '[submodule "vendor/webpack"]\npath = vendor/webpack\nurl = ./none\n');
    night.commitAll("Declare a submodule of a like name");
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["uncommitted", "uncommitted", "passed"]);
    expect(night.briefOf(2)).toContain("web was committed as a repository of its own");
  },
);

scenario(
  "checks that would pass only with uncommitted work prove nothing",
  { moves: ["work broken; finish; rm broken", "finish"] },
  async (night) => {
    expectExit(await night.drive(), 0);
    expect(night.events("iteration")).toMatchObject([{ outcome: "uncommitted", checks: [] }, { outcome: "passed" }]);
  },
);
