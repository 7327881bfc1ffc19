// @module-tag slow
import * as fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BRANCH, GITIGNORE } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";

const SECRET = '"$(cat "$STAGE/secrets")"';
const COLOURED = `sed "s/^.../&$(printf '\\033')[m/" "$STAGE/secrets"`;
const CARELESS = {
  "prints it": `echo ${SECRET}; echo ${SECRET} >&2; ${COLOURED}; finish`,
  "commits it": `${COLOURED} | cut -d" " -f1 >leak; finish`,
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
    run.write(".gitignore", `${GITIGNORE}.env\n`);
    run.write(".worktreeinclude", ".env\n");
    run.write(".env", `export stripeKey="${secrets[0]}" # live\r\nDATABASE_URL=postgres://app:${secrets[1]}@db/app\n`);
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
