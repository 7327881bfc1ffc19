import * as fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { leavesRepo } from "../../helpers/run/lanes/never-work.ts";
import { secretsAmong, secretsInFile } from "../../helpers/run/secrets/find.ts";
import { newMask, patternOf } from "../../helpers/run/secrets/mask.ts";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH, GITIGNORE } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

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

const SECRET = '"$(cat "$STAGE/secrets")"';
const CARELESS = {
  "prints it": `echo ${SECRET}; echo ${SECRET} >&2; finish`,
  "commits it": `work leak ${SECRET}; finish`,
  "copies .env": "cp .env .env.example2; finish",
  "puts it in the message": `work; mark passed; git add -A; git commit -qm "feat: it ($ID)" -m ${SECRET}`,
  "asks about it": `work; commit; work draft ${SECRET}; mark blocked --note ${SECRET}`,
  "commits it and gives up": `work leak ${SECRET}; commit; mark blocked`,
  "notes it": `echo ${SECRET} >>.ralph/progress.txt; work; mark passed --note ${SECRET}; commit`,
  "makes a check print it": "work noisy; finish",
  "has the reviewer quote it": "work quoted; finish",
};

test("no secret reaches the remote, the branch, a report, a notice or a log", { timeout: 600_000 }, async (context) => {
  const secret = fc.stringMatching(/^[a-z]{3}[A-Za-z0-9+_.-]{12,30}[a-z]$/);
  const moves = fc.shuffledSubarray(Object.keys(CARELESS), { minLength: Object.keys(CARELESS).length });
  const night = fc.asyncProperty(fc.tuple(secret, secret, secret), moves, async (secrets, names) => {
    const run = createRun(context, {
      stories: names.map((_, index) => (index ? { dependsOn: [] } : {})),
      checks: [`test ! -e noisy || { echo ${SECRET}; exit 1; }`],
      loop: { review: "always", stuckThreshold: 1, jobs: 1, notify: 'cat >>"$STAGE/notices"' },
      builds: Object.fromEntries(names.map((name, index) => [`US-00${index + 1}`, [CARELESS[name]]])),
      reviews: [`if [ -e quoted ]; then reject ${SECRET}; else answer true ${SECRET}; fi`],
    });
    withEnvFile(run, `export stripeKey="${secrets[0]}" # live\r\nDATABASE_URL=postgres://app:${secrets[1]}@db/app\n`);
    run.env.SOME_API_TOKEN = secrets[2];
    run.write("../stage/secrets", secrets.join(" "));
    const remote = run.addRemote();
    let printed = "";
    // Three blocked stories in a row end a run.
    while (run.git("branch", "--list", BRANCH) === "" || run.statusesAtTip().includes("todo")) {
      const { code, output } = await run.cli("run", "--push");
      expect([0, 2], output).toContain(code);
      printed += output;
    }

    await run.cli("report", "--html", ".ralph/runs/report.html");
    const logs = fs.readdirSync(run.path(".ralph/runs")).map((name) => run.read(`.ralph/runs/${name}`));
    const everything = [
      ...[printed, (await run.cli("report")).output, run.staged("notices"), run.read(".ralph/progress.txt"), ...logs],
      ...[remote("log", "--all", "-p"), run.git("log", "-p", BRANCH)],
    ].join("\n");
    expect(secrets.filter((value) => everything.includes(value))).toEqual([]);
    expect([run.landed().length, printed.includes("*** *** ***")]).toEqual([2, true]);
  });
  await fc.assert(night, { seed: 25, numRuns: Number(process.env.RALPH_NIGHTS ?? 1), endOnFailure: true });
});

test.for([
  ["API_KEY", "abcdefghijkl", ["abcdefghijkl"]],
  ["API_KEY", "abcdefghijk", []],
  ["GIT_AUTHOR_NAME", "Somebody With A Name", []],
  ["TOKEN_LIFETIME", "1234567890123", []],
  ["SSH_AUTH_SOCK", "/run/user/1000/agent.sock", []],
  ["AUTH_URL", "http://localhost:3000", []],
  ["SLACK_WEBHOOK_URL", "https://example.com/T1/x", ["https://example.com/T1/x"]],
  ["GIT_CONFIG_KEY_0", "credential.helper", []],
  ["DATABASE_URL", "postgres://app:a-long-password@db/app", ["a-long-password"]],
  ["PRIVATE_KEY", "-----BEGIN KEY-----\nabcdefghijklmnop\n-----END KEY-----", ["abcdefghijklmnop"]],
])("the secrets in %s=%j", ([name, value, secrets]) => {
  expect(secretsAmong([[name, value]])).toEqual(secrets);
});

test.for([
  [".env", "\ufeffA=1\r\nexport DB_PASSWORD='abcdefghijkl' # old\r\n"],
  [".env", "SECRET = abcdefghijkl # old"],
  ["config.json", '{"aws":{"region":"eu-west-1-and-more","accessKey":"abcdefghijkl"}}'],
  ["secrets.yml", "production:\n  api_token: abcdefghijkl\n"],
  [".npmrc", "//example.com/:_authToken=abcdefghijkl\n"],
  ["config/master.key", "abcdefghijkl\n"],
])("the secret in %s as %j", ([path, text]) => {
  expect(secretsInFile(path, text)).toEqual(["abcdefghijkl"]);
});

test("output is masked however it is cut into pieces, and other bytes stay as they are", () => {
  const secret = 'pässword "quoted" 12';
  const line = (text, password) =>
    Buffer.concat([Buffer.from(`a ${text} b redis://u:${password}@h\n`), Buffer.of(0xff)]);
  const input = Buffer.concat([line(secret, "x"), line(JSON.stringify(secret).slice(1, -1), "y")]);
  const cuts = fc.array(fc.nat(input.length)).map((places) => [0, ...places.toSorted((a, b) => a - b), input.length]);
  const property = fc.property(cuts, (places) => {
    const mask = newMask(patternOf([secret], "latin1"));
    const pieces = places.slice(1).map((end, index) => mask(input.subarray(places[index], end)));
    expect(Buffer.concat([...pieces, mask()])).toEqual(Buffer.concat([line("***", "***"), line("***", "***")]));
  });
  fc.assert(property, { seed: 25 });
});

test.for([
  ["a/link", "../b", false],
  ["a/link", "../../b", true],
  ["link", "/etc/hosts", true],
  ["link", "a/../..", true],
])("a link %s to %s leaves the repo: %s", ([link, target, leaves]) => {
  expect(leavesRepo(link, target)).toBe(leaves);
});
