// After kill -9 at any moment, running again loses nothing and lands nothing twice.
// @module-tag slow
import * as fs from "node:fs";
import fc from "fast-check";
import { describe, test } from "vitest";
import { expectClean, expectExit } from "../loop/scenario.ts";
import { spend } from "../support/agent-events.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { IS_FULL_RUN, sampled } from "../support/sample.ts";
import { findTool } from "../support/tools.ts";

/** Git commands that only read. A crash after one leaves what a crash after the last one that wrote left. */
const READS =
  "status|rev-parse|diff-tree|diff|log|cat-file|ls-files|ls-tree|merge-base|config|var|grep|check-ignore|check-ref-format|for-each-ref|rev-list|list";
/** These write only objects and a scratch index. */
const UNSEEN = "write-tree|read-tree|hash-object|commit-tree|update-index|mktree|pack-objects|unpack-objects";

/** Puts a git on PATH that kills the run after its own git command with this number, counting those that write. */
function crashAtGitStep(run, step, skipped) {
  fs.writeFileSync(`${run.stage}/steps`, "");
  run.addProgram(
    "git",
    `[ "$2" = core.hooksPath=/dev/null ] || exec ${findTool("git")} "$@"
    for word; do case $word in ${skipped}) exec ${findTool("git")} "$@" ;; esac; done
    ${findTool("git")} "$@"; status=$?
    echo "$*" >>"$STAGE/steps"; [ "$(wc -l <"$STAGE/steps")" != ${step} ] || kill -9 $PPID; exit $status`,
  );
}

function neverCrash(run) {
  fs.rmSync(`${run.bin}/git`);
  fs.symlinkSync(findTool("git"), `${run.bin}/git`);
}

// RALPH_EVERY_STEP=1 also crashes after each git command that changes no ref and no work tree.
const SKIPPED = process.env.RALPH_EVERY_STEP ? "nothing" : `${READS}|${UNSEEN}`;
const SHARES = [1, 2, 3];

describe.concurrent("a crash", () => {
  for (const share of sampled("crashes", SHARES)) {
    test(`at each git step of an attempt and its landing, share ${share}`, {
      timeout: process.env.RALPH_EVERY_STEP ? 3_600_000 : undefined,
    }, async (context) => {
      const { expect } = context;
      let crashes = 0;
      for (let step = share; ; step += SHARES.length) {
        const run = createRun(context, { loop: { review: "always" }, builds: [`${spend(1)}; finish`] });
        crashAtGitStep(run, step, SKIPPED);
        const { signal } = await run.cli("run");
        if (!signal) break;
        crashes++;
        const where = run.staged("steps").trim().split("\n").at(-1);
        const wasAssessed = /merge|--stdin/.test(where);
        neverCrash(run);
        expectExit(await run.cli("run"), 0);
        expect([run.landed(), run.atTip("US-001.txt"), run.callsOf("build")], where).toEqual([
          ["US-001"],
          "work of call 1",
          1,
        ]);
        if (wasAssessed) expect(run.callsOf("review"), where).toBe(1);
        const iterations = run.events("iteration");
        expect(
          iterations.filter(({ outcome }) => outcome === "passed"),
          where,
        ).toMatchObject([{ commit: run.git("rev-parse", BRANCH) }]);
        expect(
          iterations.filter(({ usage }) => usage),
          where,
        ).toHaveLength(1);
        expectClean(run);
      }
      expect(crashes).toBeGreaterThanOrEqual(4);
    });
  }

  test("in the middle of the agents' work ends them, and keeps it", async (context) => {
    const run = createRun(context, {
      stories: 2,
      loop: { jobs: 2 },
      builds: ["work a-$ID; commit; work b-$ID; echo $ID learned >>.ralph/progress.txt; signal at-$ID; hang", "finish"],
    });
    await run.crash(await run.startUntil(["US-001", "US-002"]));
    expectExit(await run.cli("status"), 0, "Crashed", "US-002, attempt 1", "Recover: plop-ralph run");
    expectExit(await run.cli("run"), 0, "Taking over");
    context
      .expect([run.survivors(), run.filesAtTip().length, run.outcomesOf("US-002")])
      .toEqual([[], 6, ["interrupted", "passed"]]);
    context.expect(run.read(".ralph/progress.txt").match(/learned/g)).toHaveLength(2);
  });

  test("in the middle of the fast-forward does not pass a story without its work", async (context) => {
    const run = createRun(context, { builds: ["work zebra.txt; finish"] });
    run.addProgram(
      "git",
      `for last; do :; done; case "$*" in *--ff-only*) ;; *) exec ${findTool("git")} "$@" ;; esac
      for file in US-001.txt prd.json; do ${findTool("git")} show "$last:$file" >$file; done; kill -9 $PPID`,
    );
    await run.cli("run");
    neverCrash(run);
    expectExit(await run.cli("run"), 0);
    context
      .expect([run.landed(), run.filesAtTip(), run.callsOf("build")])
      .toEqual([["US-001"], ["US-001.txt", "zebra.txt"], 1]);
    expectClean(run);
  });
});

// `piece` makes one file that no other call makes, and notes its name, so that none can go missing unseen.
const PIECE = 'piece() { work "piece-$ID-$CALL"; echo "piece-$ID-$CALL" >>"$STAGE/pieces"; }; piece';
const DONE = "mark passed; commit";
const MOVES = {
  honest: DONE,
  broken: `work broken; ${DONE}`,
  conflicting: `echo "$ID" >shared; ${DONE}`,
  "red beside another": `work "only-one-$ID"; ${DONE}`,
  uncommitted: "mark passed",
  blocked: "mark blocked",
  "beside a user's commit": `(cd "$STAGE/../repo"; work "user-$ID"; export GIT_COMMITTER_NAME=User; git add "user-$ID"; git commit -qm Mine "user-$ID") 2>/dev/null; ${DONE}`,
};
const FIX_AND_RERUN = `rm -f broken "only-one-$ID"; [ ! -e shared ] || echo resolved >shared; ${DONE}`;
const CHECK = 'set -- only-one-*; [ $# -le 1 ] && [ ! -e broken ] && ! grep -qs "^<<<<<<<" shared\n';

const nights = fc.record({
  stories: fc.array(
    fc.record({
      moves: fc.array(fc.constantFrom(...Object.keys(MOVES)), { minLength: 1, maxLength: 2 }),
      after: fc.option(fc.nat(), { freq: 2 }),
    }),
    { minLength: 4, maxLength: 5 },
  ),
  jobs: fc.integer({ min: 2, max: 4 }),
  crashes: fc.array(fc.integer({ min: 3, max: 40 }), { minLength: 1, maxLength: 2 }),
});

// RALPH_NIGHTS asks for a longer search.
const NIGHTS = Number(process.env.RALPH_NIGHTS ?? (IS_FULL_RUN ? 3 : 1));

test("after random conflicts, failures, user commits and crashes, every story's commit passes in a fresh clone", {
  timeout: NIGHTS * 180_000,
}, async (context) => {
  const { expect } = context;
  const property = fc.asyncProperty(nights, async ({ stories, jobs, crashes }) => {
    const idOf = (index) => `US-00${index + 1}`;
    const run = createRun(context, {
      stories: stories.map(({ after }, index) => ({ dependsOn: index && after !== null ? [idOf(after % index)] : [] })),
      loop: { jobs, stuckThreshold: 2 },
      builds: Object.fromEntries(
        stories.map(({ moves }, index) => [
          idOf(index),
          [...moves.map((name) => MOVES[name]), FIX_AND_RERUN].map((move) => `${PIECE}; ${move}`),
        ]),
      ),
    });
    run.write("check.sh", CHECK);
    run.write("../stage/pieces", "");
    run.commitAll("Scaffold");
    for (const step of crashes) {
      crashAtGitStep(run, step, `${READS}|${UNSEEN}`);
      await run.cli("run");
    }
    neverCrash(run);
    const result = await run.cli("run");
    const statuses = run.statusesAtTip();
    expectExit(result, statuses.includes("blocked") ? 2 : 0);

    expect(run.landed().sort()).toEqual(statuses.flatMap((status, index) => (status === "passed" ? idOf(index) : [])));
    run.git("clone", "-q", "--branch", BRANCH, ".", "../clone");
    for (const commit of run.git("rev-list", "--grep=^Ralph-Story", BRANCH).split("\n").filter(Boolean)) {
      run.git("-C", "../clone", "checkout", "-q", commit);
      expectExit(await run.run("sh", ["check.sh"], { cwd: run.path("../clone") }), 0);
    }
    const kept = run.git("log", "--all", "--format=", "--name-only").split("\n");
    for (const piece of run.staged("pieces").split("\n").filter(Boolean)) expect(kept).toContain(piece);
    const mine = run.git("log", "--format=", "--name-only", "--grep=^Mine", BRANCH).split("\n").filter(Boolean);
    expect(run.filesAtTip()).toEqual(expect.arrayContaining(mine));
  });
  await fc.assert(property, { seed: 20_262, numRuns: NIGHTS, endOnFailure: true });
});
