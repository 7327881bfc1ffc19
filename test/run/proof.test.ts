// What a pass may claim, and for how long.
import { rmSync } from "node:fs";
import { describe, test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

const CANNOT_FAIL = "work; echo ': asserts nothing' >tests/new.sh; finish";

function withTests(run, tests = {}) {
  run.write("check.sh", 'for test in tests/*.sh; do sh "$test" || { echo "FAILED $test"; exit 1; }; done\n');
  for (const [name, text] of Object.entries({ "old.sh": ":", ...tests })) run.write(`tests/${name}`, `${text}\n`);
  run.commitAll("fix: add tests");
  return run;
}

async function proofsInClone(run) {
  rmSync(run.path("../clone"), { recursive: true, force: true });
  run.git("clone", "-q", "--branch", BRANCH, ".", "../clone");
  const { stdout } = await run.startBin(["status", "--json"], { cwd: run.path("../clone") }).finished;
  return JSON.parse(stdout).stories.map(({ proof }) => proof);
}

describe.concurrent("a pass", () => {
  test("is not red before green because another test happened to fail", async (context) => {
    const run = withTests(createRun(context, { builds: [CANNOT_FAIL] }), {
      "chance.sh": "[ ! -e tests/new.sh ] || [ -e US-001.txt ]",
    });
    expectExit(await run.cli("run"), 0, "not shown red before green", "named no test of its own", "(checks)");
  });

  test("is judged the same by a check that reads the last commit", async (context) => {
    const run = withTests(createRun(context, { builds: [CANNOT_FAIL] }), {
      "history.sh": "! git log -1 --format=%s | grep -i experiment && [ $(git log --format=%s | grep -c ^feat) -le 1 ]",
    });
    expectExit(await run.cli("run"), 0);
    context.expect(run.events("iteration")).toMatchObject([{ proof: ["checks"], flags: [{ kind: "vacuous-tests" }] }]);
  });

  test("is refused when an earlier test crashes behind a missed coverage threshold", async (context) => {
    const run = createRun(context, { loop: { stuckThreshold: 1 }, builds: ["rm lib; echo : >tests/old.sh; finish"] });
    run.write("lib", "");
    withTests(run, { "old.sh": "[ -e lib ] || { echo 'SyntaxError: no export'; exit 1; }" });
    run.write("check.sh", "sh tests/old.sh || { echo 'Coverage for lines (0%) does not meet threshold'; exit 1; }\n");
    run.commitAll("Measure coverage");
    expectExit(await run.cli("run"), 2, "broke-tests");
  });

  test("is opened again when its criteria change, until something passes it anew", async (context) => {
    const run = createRun(context, { stories: 2 });
    const change = (edit) => {
      run.editPrd(({ userStories }) => edit(...userStories));
      run.commitAll("Edit");
    };
    expectExit(await run.cli("run"), 0);
    change((first, second) => {
      first.acceptanceCriteria.push("It speaks German");
      second.notes = "No criterion";
    });
    expectExit(await run.cli("verify", "1"), 2, "Its criteria have changed since it passed.");
    context.expect(await proofsInClone(run)).toEqual([null, ["checks"]]);
    expectExit(await run.cli("run"), 0, "Opened US-001 again");
    context.expect(run.given("build-US-001-2")).toMatch(/It speaks German.*changed after it had passed/s);

    change((first) => Object.assign(first, { status: "todo", acceptanceCriteria: ["It speaks French"] }));
    await run.drive();
    expectExit(await run.cli("run"), 0);
    context.expect([run.callsOf("build", "US-001"), run.callsOf("build", "US-002")]).toEqual([3, 1]);
  });

  test("is not claimed by trailers that a driver's agent copied, even once the user has rebased them", async (context) => {
    const copied = `"$(git log -1 --grep Ralph-Story --format='%(trailers)' | sed s/US-001/$ID/)"`;
    const run = createRun(context, {
      stories: 2,
      loop: { review: "always" },
      builds: { "US-002": [`work; mark passed; git add -A; git commit -qm "feat: b ($ID)" -m ${copied}`] },
    });
    expectExit(await run.cli("run", "--story", "1"), 0);
    expectExit(await run.drive(), 0);
    context.expect(run.git("log", "-1", "--format=%B")).toContain("Ralph-Story: US-002");
    context.expect(await proofsInClone(run)).toEqual([["checks", "reviewed"], null]);
    run.git("commit", "-q", "--amend", "--no-edit");
    context.expect(await proofsInClone(run)).toEqual([["checks", "reviewed"], null]);
  });
});
