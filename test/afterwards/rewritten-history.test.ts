// The branch is the truth: what is said of a story names a commit that is on it.
// @module-tag slow
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createFeature, finishedFeature } from "./support.ts";

async function reported(run) {
  return (await run.json("report")).stories.map(({ commit, proof }) => [commit, proof]);
}

test.concurrent("after a rebase, a squash and a fresh clone", async (context) => {
  const { expect } = context;
  const run = createFeature(context, { stories: 2, loop: { review: "always" } });
  expectExit(await run.cli("run"), 0);
  const proof = ["checks", "reviewed"];
  await run.onMain("touch main.txt");
  run.git("rebase", "-q", "main");
  const [first, second] = run.git("rev-parse", "HEAD^", "HEAD").split("\n");
  expect(await reported(run)).toEqual([
    [first, proof],
    [second, proof],
  ]);
  expect((await run.json("verify", "1")).results[0].commit).toBe(first);

  await run.sh(`git switch -q main; git merge -q --squash ${BRANCH}; git commit -q --no-edit`);
  const squash = run.git("rev-parse", "HEAD");
  expect((await run.json("status")).base).toMatchObject({ isMerged: true });
  expectExit(await run.cli("remove", "1", "--revert", "--yes"), 1, "squashed into one commit with US-002");

  await run.sh("mv .ralph/runs ../runs");
  const { stories } = await run.json("report");
  expect(stories).toMatchObject(
    [1, 2].map(() => ({ commit: squash, proof, criteria: [{ met: true, evidence: "I ran it" }] })),
  );

  await run.sh('mv ../runs .ralph/runs; git commit -q --amend -m "Add the feature"');
  const reworded = run.git("rev-parse", "HEAD");
  expect(await reported(run)).toEqual([
    [reworded, proof],
    [reworded, proof],
  ]);
});

test.concurrent("after an edit of a story's criteria by hand, its old proof is not shown", async (context) => {
  const run = await finishedFeature(context);
  run.editPrd((prd) => prd.userStories[0].acceptanceCriteria.push("And more"));
  context.expect(await reported(run)).toEqual([[run.tip(), null]]);
});
