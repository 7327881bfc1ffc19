// @module-tag slow
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { BRANCH, GITIGNORE, story } from "../support/loop.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

const amend = (night) => night.editPrd((prd) => prd.userStories.push(story(prd.userStories.length + 1)));

scenario("the user's uncommitted work stops the run, listed and untouched", { otherHost: true }, async (night) => {
  night.write("check.sh", "# my edit\n");
  night.write("notes/my idea.txt", "mine");
  night.write(".gitignore", `${GITIGNORE}dist\n`);
  const before = night.git("status", "--porcelain", "--branch", "-uall");
  expectExit(await night.drive(), 1, "    check.sh\n", "    notes/my idea.txt\n", "    .gitignore\n");
  expect(night.git("status", "--porcelain", "--branch", "-uall")).toBe(before);
  expect(night.calls()).toBe(0);
});

scenario(
  "the loop's own work is resumed only as it was left",
  { stories: 2, moves: ["work", "finish"] },
  async (night) => {
    await night.drive("1");
    const left = night.read("US-001.txt");
    night.write("US-001.txt", `${left}my line\n`);
    expectExit(await night.drive(), 1, "US-001.txt");
    night.write("US-001.txt", left);
    expectExit(await night.drive(), 0);
    expect(night.calls()).toBe(3);
  },
);

scenario(
  "an amend on the loop's branch stands, and does not move the base",
  { moves: ["work; commit", "mark passed", "finish"] },
  async (night) => {
    await night.drive("1");
    amend(night);
    night.commitAll("Amend");
    amend(night);
    rmSync(night.path(".ralph/progress.txt"));
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["unfinished", "passed", "passed", "passed"]);
    expect(night.read(".ralph/progress.txt")).toBe("## Codebase Patterns\n");
  },
);

scenario("an amend on another branch is not left behind", { stories: 2, otherHost: true }, async (night) => {
  night.commitAll("Scaffold");
  await night.drive("1");
  night.git("switch", "-q", "main");
  expectExit(await night.drive("1"), 0, `Switched to ${BRANCH}`);
  night.git("switch", "-q", "main");
  amend(night);
  expectExit(await night.drive(), 1, "lacks changes made here to:\n    prd.json");
  night.commitAll("Amend");
  const result = await night.drive();
  expect([result.code, night.git("branch", "--show-current")]).toEqual([1, "main"]);
  expect(result.stderr).toContain(`    git switch ${BRANCH}\n    git merge main`);
  expect(night.statuses()).toEqual(["todo", "todo", "todo"]);
});

scenario("a switch that git refuses leaves the control files as they were", { stories: 2 }, async (night) => {
  night.commitAll("Scaffold");
  await night.drive("1");
  night.git("switch", "-q", "main");
  night.git("worktree", "add", "-q", "../elsewhere", BRANCH);
  expectExit(await night.drive(), 1, "git switch failed");
  expect(night.statuses()).toEqual(["todo", "todo"]);
  expectClean(night);
});

scenario("a scaffold on a feature branch builds on that branch", {}, async (night) => {
  night.git("switch", "-qc", "feature");
  night.git("commit", "-q", "--allow-empty", "-m", "Feature");
  expectExit(await night.drive(), 0);
  expect(night.git("log", "--format=%s", BRANCH)).toContain("Feature");
  expect(night.git("log", "-1", "--format=%s", "feature")).toBe("Feature");
});

scenario(
  "a fresh clone carries on from the remote branch, and pushes nothing",
  { stories: 2, moves: ["finish", "work; commit", "work late; mark blocked"] },
  async (night) => {
    night.commitAll("Scaffold");
    await night.drive("2");
    const tip = night.git("rev-parse", BRANCH);
    night.git("switch", "-q", "main");
    night.git("clone", "-q", ".", "../clone");
    night.root = join(night.top, "clone");
    expectExit(await night.drive(), 2);
    expect(night.statuses()).toEqual(["passed", "blocked"]);
    expect(["US-001.txt", "US-002.txt", "late"].map(night.exists)).toEqual([true, true, false]);
    expect(night.git("-C", "../repo", "rev-parse", BRANCH)).toBe(tip);
  },
);

scenario(
  "a linked worktree, with spaces and accents in its path, works",
  { moves: ["work; mark blocked", "finish"], stories: 2, otherHost: true },
  async (night) => {
    night.commitAll("Scaffold");
    night.git("worktree", "add", "-q", "--detach", "../mon café [1]");
    night.root = join(night.top, "mon café [1]");
    expectExit(await night.drive(), 2);
    expect(night.statuses()).toEqual(["blocked", "passed"]);
    expect(night.git("-C", "../repo", "status", "--porcelain", "--branch")).toBe("## main");
    expectClean(night);
  },
);

scenario("with no git identity the run commits as ralph, and says so", { identity: false }, async (night) => {
  expectExit(await night.drive(), 0, "commits as ralph");
  expect(night.git("log", "-2", "--format=%an")).toBe("ralph\nralph");
});

scenario("a BOM and CRLF are read", { moves: ["work broken; finish", "rm broken; finish"] }, async (night) => {
  night.write(".gitignore", "dist");
  night.git("add", ".gitignore");
  night.git("commit", "-qm", "Ignore dist");
  night.write(".gitignore", `dist\r\n${GITIGNORE.replaceAll("\n", "\r\n")}`);
  for (const file of ["prd.json", ".ralph/prompt.md"])
    night.write(file, `\ufeff${night.read(file).replaceAll("\n", "\r\n")}`);
  expectExit(await night.drive(), 0);
  expect(night.outcomes()).toEqual(["checks-failed", "passed"]);
  expectClean(night);
});

scenario("an ignored prd.json, a missing prompt or no repository stops the run", {}, async (night) => {
  night.write(".git/info/exclude", "prd.json\n");
  expectExit(await night.drive(), 1, "git ignores prd.json");
  rmSync(night.path(".ralph/prompt.md"));
  expectExit(await night.drive(), 1, "There is no .ralph/prompt.md");
  rmSync(night.path(".git"), { recursive: true });
  expectExit(await night.drive(), 1, "not a git repository");
});

scenario(
  "the loop's redirected output, and rules linked to a memory file, are left alone",
  { moves: ["echo more | tee -a nohup.out .ralph/night.log >>AGENTS.md; finish"] },
  async (night) => {
    night.write("AGENTS.md", "Use tabs.\n");
    symlinkSync("../AGENTS.md", night.path(".ralph/rules.md"));
    night.commitAll("Scaffold");
    for (const file of ["nohup.out", ".ralph/night.log"]) night.write(file, "");
    expect(await night.drive()).toMatchObject({ code: 0, stderr: "" });
    expect(night.briefOf(1)).toContain("Use tabs.");
    expect(night.git("ls-files")).not.toMatch(/nohup|night/);
    expect(night.read(".ralph/night.log")).toBe("more\n");
  },
);
