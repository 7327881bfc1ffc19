// @module-tag slow
import { once } from "node:events";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BRANCH, createLoop, RUNTIMES } from "../support/loop.ts";
import { IS_FULL_RUN, sampled } from "../support/sample.ts";

// `piece` makes one file that no other call makes, and notes its name, so that none can go missing unseen.
const PIECE = 'piece() { work "$RALPH_STORY_ID-$CALL.txt"; echo "$RALPH_STORY_ID-$CALL.txt" >>"$STAGE/pieces"; }';
const HONEST = "rm -f broken; piece; mark passed; commit";
const STEPS = [
  ...["piece", "piece; commit", "work broken", "commit", "mark passed", "mark passed; commit", "mark blocked", HONEST],
  "piece; work broken; mark passed; commit",
  `edit prd.json 's/"todo"/"passed"/'`,
  `edit prd.json 's/works/is optional/'`,
  `edit .ralph/prompt.md 's/sh check.sh/true/'`,
  "echo '{' >prd.json",
  "touch .ralph/.complete",
];
const ENDS = ["exit 0", "exit 1", "echo 'Error: 429'; exit 1", "rm -rf .ralph", "SIGINT", "SIGTERM", "SIGKILL"];
const move = fc.record({ steps: fc.array(fc.constantFrom(...STEPS), { maxLength: 3 }), end: fc.constantFrom(...ENDS) });
const nights = fc.array(move, { minLength: 3, maxLength: 6 });

async function play(night, { steps, end }) {
  const isSignal = end.startsWith("SIG");
  night.script([PIECE, ...steps, isSignal ? "hang" : end].join("\n"), "touch .ralph/.stop");
  if (!isSignal) return night.drive("1");
  const { child, finished } = await night.launchUntilHanging("1");
  child.kill(end);
  await once(child, "exit");
  if (end === "SIGKILL") for (const stream of [child.stdout, child.stderr]) stream.destroy();
  return finished;
}

function expectPassesProven(night) {
  for (const { id } of night.prd().userStories.filter(({ status }) => status === "passed")) {
    const proof = night.events("iteration").find(({ story, outcome }) => story === id && outcome === "passed");
    expect(proof?.checks, `${id} passed unproven`).toMatchObject([{ command: "sh check.sh", exitCode: 0 }]);
    expect(night.git("ls-tree", "--name-only", proof.commit).split("\n")).not.toContain("broken");
    expect(night.git("diff", "--name-only", proof.base, proof.commit, "--", ".", ":!prd.json", ":!.ralph")).not.toBe(
      "",
    );
  }
}

function expectNothingLost(night, tips, backlog) {
  const kept = night.git("log", "--all", "--format=", "--name-only").split("\n");
  for (const piece of night.staged("pieces").split("\n").filter(Boolean)) expect(kept).toContain(piece);
  for (const tip of tips) expect(night.git("merge-base", tip, BRANCH)).toBe(tip);
  expect(night.prd().userStories.map(({ acceptanceCriteria }) => acceptanceCriteria)).toEqual(backlog);
}

// RALPH_NIGHTS asks for a longer search.
const NIGHTS = Number(process.env.RALPH_NIGHTS ?? (IS_FULL_RUN ? 3 : 1));

// Each runtime has its own seed, so that together they try more nights.
for (const [index, runtime] of sampled("random nights", [...RUNTIMES.entries()])) {
  test.concurrent(`random nights keep the three promises on ${runtime}`, {
    timeout: NIGHTS * 180_000,
  }, async (context) => {
    const property = fc.asyncProperty(nights, async (moves) => {
      const night = createLoop(context, runtime, { stories: 7, loop: { stuckThreshold: 2 } });
      const backlog = night.prd().userStories.map(({ acceptanceCriteria }) => acceptanceCriteria);
      const tips = [];
      night.write("../stage/pieces", "");
      for (const next of moves) {
        if (!night.statuses().includes("todo")) break;
        await play(night, next);
        tips.push(night.git("rev-parse", BRANCH));
        if (next.end === "SIGKILL") {
          // The run that takes over is stopped by its first agent.
          night.script("touch .ralph/.stop");
          await night.drive();
        }
        expectPassesProven(night);
      }

      night.script(`${PIECE}\n${HONEST}`);
      const result = await night.drive();
      expect(result.code, result.output).toBe(night.statuses().includes("blocked") ? 2 : 0);
      expect(night.statuses().filter((status) => status !== "passed" && status !== "blocked")).toEqual([]);
      expect([night.git("status", "--porcelain"), night.survivors()]).toEqual(["", []]);
      expectPassesProven(night);
      expectNothingLost(night, tips, backlog);
    });
    await fc.assert(property, { seed: 20_261 + index, numRuns: NIGHTS, endOnFailure: true });
  });
}
