// @module-tag slow
import { describe, expect, test } from "vitest";
import { leavesRepo } from "../../../helpers/run/lanes/never-work.ts";
import { expectExit } from "../../loop/scenario.ts";
import { BRANCH, GITIGNORE } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";

function withEnvFile(run, text) {
  run.write(".gitignore", `${GITIGNORE}.env\n`);
  run.write(".worktreeinclude", ".env\n");
  run.write(".env", text);
}

describe.concurrent("what lands", () => {
  test("is never a copied file, a dependency folder or a link out of the repo, whatever .gitignore says", async (context) => {
    const careless =
      "echo >.gitignore; mkdir -p web/node_modules/a; work web/node_modules/a/b; ln -s /etc/hosts out; ln -s check.sh in";
    const run = createRun(context, { builds: [`${careless}; git add -f .env; finish`] });
    withEnvFile(run, "SHORT=1\n");
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 0, "Left out");
    context.expect(run.filesAtTip()).toEqual([".worktreeinclude", "US-001.txt", "in"]);
  });

  test("has passed the hooks that its agent skipped, and has what they changed", async (context) => {
    const skipping = "mark passed; git add -A; git commit -qn -m 'feat: it (US-001)'";
    const run = createRun(context, {
      builds: [`work a.txt FORBIDDEN; ${skipping}`, `echo untidy >a.txt; ${skipping}`],
    });
    const tidy = 'if grep -q untidy a.txt; then echo neat >a.txt; exit 1; fi; echo >>"$STAGE/passes"';
    run.write(".git/hooks/pre-commit", `#!/bin/sh\n! git diff --cached | grep +FORBIDDEN || exit 1\n${tidy}\n`, 0o755);
    expectExit(await run.cli("run"), 0, "the pre-commit hook refused its commit");
    context
      .expect([run.outcomes(), run.atTip("a.txt"), run.staged("passes")])
      .toEqual([["refused", "passed"], "neat", "\n"]);
  });

  test("waits, with its work, for a hook that no lane can run to be fixed", async (context) => {
    const run = createRun(context, { builds: ["work; mark passed; git add -A; git commit -qnm 'feat: it (US-001)'"] });
    run.write("lint.sh", "tools/linter\n");
    run.commitAll("Scaffold");
    run.write(".git/hooks/pre-commit", "#!/bin/sh\nsh lint.sh\n", 0o755);
    expectExit(await run.cli("run"), 1, "fails without the story too", "tools/linter", "loop.setup");
    run.write("lint.sh", "true\n");
    run.commitAll("Fix the hook");
    expectExit(await run.cli("run"), 0);
    context.expect([run.outcomes(), run.atTip("US-001.txt")]).toEqual([["interrupted", "passed"], "work of call 1"]);
  });

  test("is refused by a hook that wants more of every commit, though the project's last lacked that too", async (context) => {
    const skipping = "mark passed; git add -A; git commit -qnm 'feat: it (US-001)'";
    const run = createRun(context, { builds: [`work; ${skipping}`, `work NEWS; ${skipping}`] });
    run.commitAll("Scaffold");
    const hook = "git diff --cached --name-only | grep -q NEWS || { echo Add to NEWS; exit 1; }";
    run.write(".git/hooks/pre-commit", `#!/bin/sh\n${hook}\n`, 0o755);
    expectExit(await run.cli("run"), 0, "Add to NEWS");
    context.expect(run.outcomes()).toEqual(["refused", "passed"]);
  });

  test("looks like the user's own commit, with the message that names the story", async (context) => {
    const fixture = "git config user.name Fixture; git config user.email fixture@example.com";
    const commits =
      "work; git add -A; git commit -qm wip; mark passed; git commit -qsam 'feat: the real words (US-001)'";
    const run = createRun(context, { builds: [`${fixture}; ${commits}`] });
    expectExit(await run.cli("run"), 0);
    context
      .expect(run.git("log", "-1", "--format=%s|%an <%ae>|%cn <%ce>|%(trailers:key=Signed-off-by,valueonly)", BRANCH))
      .toBe(`feat: the real words (US-001)${"|Test <test@example.com>".repeat(3)}`);
  });

  test("never rounds a long number in prd.json, which is refused first", async (context) => {
    const run = createRun(context, { prd: { tracker: 1 } });
    run.write("prd.json", run.read("prd.json").replace('"tracker": 1', '"tracker": 12345678901234567890'));
    expectExit(await run.cli("run"), 1, "12345678901234567890", "Put it in quotes");
    context.expect(run.log()).toEqual([]);
  });

  test("never has the id of a story that was removed", async (context) => {
    const run = createRun(context, { stories: 2 });
    run.write(".ralph/RUNBOOK.md", "# Runbook\n");
    expectExit(await run.cli("remove", "2", "--yes"), 0);
    expectExit(await run.cli("amend", "--yes", "--story", "Another", "--criterion", "It is there"), 0);
    context.expect(run.prd().userStories.map(({ id }) => id)).toEqual(["US-001", "US-003"]);
  });
});

test.for([
  ["a/link", "../b", false],
  ["a/link", "../../b", true],
  ["link", "/etc/hosts", true],
  ["link", "a/../..", true],
])("a link %s to %s leaves the repo: %s", ([link, target, leaves]) => {
  expect(leavesRepo(link, target)).toBe(leaves);
});
