import { expect, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";

test("each failure has its remedy, and no worktree is left", async (context) => {
  const run = createRun(context, {
    checks: ["test -e uncommitted"],
    loop: { fallbacks: [{ command: "absent", args: ["{PROMPT}"] }] },
  });
  run.write("uncommitted", "");
  run.addProgram("agent", 'echo "Invalid API key. Please run /login"; exit 1');
  run.git("config", "commit.gpgSign", "true");
  expectExit(
    await run.cli("doctor"),
    1,
    "FAIL  signing a commit",
    "git config commit.gpgSign false",
    "The runner absent is not on PATH.\n      Install it",
    "FAIL  the checks",
    ".worktreeinclude",
    "agent is not logged in",
    "4 failed",
  );
  expect(run.git("worktree", "list").split("\n")).toHaveLength(1);
});
