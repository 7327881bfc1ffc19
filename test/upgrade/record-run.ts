// Writes repos/run-*.tar.br, by running a release's own `plop-ralph run`. It needs GNU tar.
// Usage: RALPH_TEST_BIN=FOLDER/cli/plop-ralph.mjs npx jiti test/upgrade/record-run.ts
import assert from "node:assert";
import { claudeError, spend } from "../support/agent-events.ts";
import { createRun, sawText } from "../support/run.ts";
import { packRun } from "./run-repos.ts";

async function record(situation, options, play) {
  const cleanups = [];
  const run = createRun({ onTestFinished: (job) => cleanups.push(job) }, options);
  // Git's objects then repeat the files' own bytes, which the archive holds once.
  run.git("config", "--global", "core.compression", "0");
  await play(run);
  packRun(run, situation);
  for (const job of cleanups.reverse()) await job();
}

await record(
  "ended",
  {
    stories: 6,
    loop: { review: "always" },
    builds: {
      "US-002": ["work committed; commit; work loose"],
      "US-004": ["work asked; commit; mark blocked --note 'Round how?'"],
      "US-006": ["work asked-again; mark blocked"],
    },
    reviews: { "US-005": [claudeError(401, "Expired")] },
  },
  async (run) => {
    for (const id of ["1", "2", "3", "4", "5", "6"])
      await run.cli("run", "1", "--story", id, ...(id === "3" ? ["--no-land"] : []));
    await run.cli("retry", "4", "--note", "Down");
    assert.deepEqual(run.outcomes(), ["passed", "uncommitted", "proven", "blocked", "interrupted", "blocked"]);
  },
);

await record(
  "killed",
  {
    stories: 4,
    loop: { review: "always", jobs: 4 },
    checks: [`test ! -e US-002.txt || test -e "$STAGE/upgraded" || { . "$STAGE/vocabulary"; signal at-check; hang; }`],
    builds: {
      any: [`${spend(1)}; finish`],
      "US-001": ["work committed; commit; work loose; signal at-build; hang"],
      "US-004": [`${spend(1)}; work mine.txt; finish`],
    },
    reviews: { any: [`${spend(0.5)}; approve`], "US-003": ["signal at-review; hang"] },
  },
  async (run) => {
    run.write("mine.txt", "in the way");
    const started = await run.startUntil(["build", "check", "review"]);
    await sawText(started, "move mine.txt");
    await run.crash(started);
    for (const pid of run.survivors()) process.kill(pid, "SIGKILL");
    for (const stream of [started.child.stdout, started.child.stderr]) stream.destroy();
  },
);
