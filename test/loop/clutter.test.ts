// Ordinary clutter ends nothing and loses nothing.
// @module-tag slow
import { readdirSync, utimesSync } from "node:fs";
import { expect } from "vitest";
import { BRANCH, GITIGNORE } from "../support/loop.ts";
import { until } from "../support/sandbox.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

scenario(
  "locks that a killed git left are removed",
  { stories: 2, moves: [`work; touch -t 200101010000 .git/index.lock .git/refs/heads/${BRANCH}.lock`, "finish"] },
  async (night) => {
    night.write(".git/index.lock", "");
    utimesSync(night.path(".git/index.lock"), 0, 0);
    expectExit(await night.drive(), 0, "Removed git's index.lock");
    expectClean(night);
  },
);

scenario("a lock that a running git holds is waited for", { linuxOnly: true }, async (night) => {
  night.write("check.sh", "true\n");
  night.addProgram("editor", 'touch -t 200101010000 .git/index.lock; : >"$STAGE/editing"; sleep 2; echo Mine >"$1"');
  const commit = night.start("git", ["-c", "core.editor=editor", "commit", "-qa"]).finished;
  await until(() => night.exists("../stage/editing"), "the editor");
  expect(await night.drive()).toMatchObject({ code: 0, stderr: "" });
  expectExit(await commit, 0);
});

scenario("the loop's own log in the repo is no work", { stories: 2, otherHost: true }, async (night) => {
  expectExit(await night.run("sh", ["-c", "$RALPH 1 >'night [1].txt' 2>errors"]), 1);
  expectExit(await night.run("sh", ["-c", "$RALPH 2>&1 | tee second"]), 0, "Every story has passed");
  expect(night.git("ls-files")).not.toMatch(/night|errors|second/);
  expect(night.read("night [1].txt")).toContain("US-001 passed");
  expectClean(night);
});

scenario(
  "an agent's worktrees and a desktop's files are no work",
  {
    stories: 2,
    moves: [
      "git worktree add -q --detach .claude/worktrees/a; finish; git worktree add -q --detach trees/b; work trees/b/draft",
      "touch .DS_Store .ralph/.DS_Store .ralph/.prompt.md.swp; finish",
    ],
  },
  async (night) => {
    expect(await night.drive()).toMatchObject({ code: 0, stderr: "" });
    expect(night.outcomes()).toEqual(["passed", "passed"]);
    expect(night.exists("trees/b/draft")).toBe(true);
    expectClean(night);
  },
);

scenario(
  "a session file that is written after the last commit is set aside, and one that was forgotten is not",
  {
    stories: 2,
    moves: [
      "finish; mkdir .history; work .history/log.md",
      "work; git add -A; work old.log; touch -t 200101010000 old.log; mark passed; git commit -qam 'feat: US-002'",
      "finish; mkdir -p .github/workflows; work .github/workflows/ci.yml",
      "commit; mark passed",
    ],
  },
  async (night) => {
    expectExit(
      await night.drive(),
      0,
      ": .history/log.md",
      "uncommitted: old.log",
      "uncommitted: .github/workflows/ci.yml",
    );
    expect(night.outcomes()).toEqual(["passed", "uncommitted", "uncommitted", "passed"]);
    expect(night.git("show", `${night.refs("leftovers")[0]}:.history/log.md`)).toBe("work of call 1");
  },
);

scenario(
  "a wiped progress file comes back, and a tidied one is kept beside the log",
  {
    stories: 3,
    moves: [
      "git clean -fdxq; finish; echo Three >>.ralph/progress.txt",
      "finish; printf '## Codebase Patterns\\nFour\\n' >.ralph/progress.txt",
      "finish; edit .ralph/progress.txt /Two/d",
    ],
  },
  async (night) => {
    night.write(".ralph/progress.txt", "## Codebase Patterns\nOne\nTwo\n");
    expectExit(await night.drive(), 0);
    expect(night.read(".ralph/progress.txt")).toBe("## Codebase Patterns\nOne\nThree\nFour\n");
    const copies = readdirSync(night.path(".ralph/runs")).filter((name) => name.endsWith("progress.txt.displaced"));
    expect(copies.map((name) => night.read(`.ralph/runs/${name}`))).toEqual([expect.stringContaining("Two")]);
  },
);

scenario(
  "control files that git checks out again with CRLF are no tampering",
  { moves: ["rm .ralph/prompt.md; git checkout -q .ralph/prompt.md; finish 2>/dev/null"] },
  async (night) => {
    night.commitAll("Scaffold");
    night.git("config", "core.autocrlf", "true");
    expect(await night.drive()).toMatchObject({ code: 0, stderr: "" });
    expect(night.read(".ralph/prompt.md")).toContain("\r\n");
  },
);

scenario("a merged branch is fast-forwarded, and one that is behind says so", { stories: 3 }, async (night) => {
  const commitOnMain = (file) => {
    night.write(file, "");
    night.commitAll(`Add ${file}`);
  };
  await night.drive("1");
  night.git("switch", "-q", "main");
  night.git("merge", "-q", BRANCH);
  commitOnMain("fix.txt");
  expectExit(await night.drive("1"), 1, "now level with main");
  expect(night.exists("fix.txt")).toBe(true);
  night.git("switch", "-q", "main");
  commitOnMain("later.txt");
  expectExit(await night.drive(), 0, "lacks 1 commit of main");
});

scenario(
  "switching branch never overwrites an ignored file",
  { stories: 2, ownWords: true, moves: ["work .env placeholder; git add -f .env; finish"] },
  async (night) => {
    night.write(".gitignore", `${GITIGNORE}.env\n`);
    night.commitAll("Scaffold");
    await night.drive("1");
    night.git("switch", "-q", "main");
    night.write(".env", "my only copy\n");
    expectExit(await night.drive(), 1, "git switch failed", ".env");
    expect(night.read(".env")).toBe("my only copy\n");
    expectClean(night);
  },
);

scenario(
  "what the user saves or commits while the checks run is named, and not lost",
  { checks: ['[ ! -e US-001.txt ] || { : >"$STAGE/hanging"; until [ -e "$STAGE/go" ]; do sleep 0.05; done; }'] },
  async (night) => {
    const { finished } = await night.launchUntilHanging();
    night.write("mine.txt", "");
    night.commitAll("Mine");
    night.write("essay.txt", "My paragraph");
    night.write("../stage/go", "");
    expectExit(await finished, 0, "not checked: mine.txt", ": essay.txt", "git cherry-pick -n");
    night.git("cherry-pick", "-n", night.refs("leftovers")[0]);
    expect([night.exists("mine.txt"), night.read("essay.txt")]).toEqual([true, "My paragraph"]);
  },
);

scenario("a repository of another user's says so", { linuxOnly: true }, async (night) => {
  const result = await night.launch([], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } }).finished;
  expectExit(result, 1, "another user owns it", "safe.directory");
});
