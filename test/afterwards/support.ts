import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

/** A repo whose main has `shared.txt`, and more words for what people do beside a loop. */
export function createFeature(context, options) {
  const run = createRun(context, options);
  run.write("shared.txt", "one\ntwo\nthree\n");
  run.git("add", "shared.txt");
  run.git("commit", "-qm", "Share a file");
  return Object.assign(run, {
    /** Commits what a shell line does to main, without touching the checkout. */
    async onMain(line) {
      await run.sh(
        `git worktree add -q ../main main; cd ../main; ${line}; git add -A; git commit -qm "Change main"; cd ../repo; git worktree remove ../main`,
      );
      return run.git("rev-parse", "main");
    },
    tip: () => run.git("rev-parse", BRANCH),
    parentsOfTip: () => run.git("log", "-1", "--format=%P", BRANCH).split(" "),
    backlog: () => JSON.parse(run.atTip("prd.json")),
  });
}

export async function finishedFeature(context, options) {
  const run = createFeature(context, options);
  expectExit(await run.cli("run", "--review", "never"), 0);
  return run;
}
