// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the workflow's own expressions
// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { TOKEN } from "../pr/mock-github.ts";
import { addGitHub } from "../pr/support.ts";
import { BRANCH } from "../support/loop.ts";
import { BIN, createRun } from "../support/run.ts";

const AGENT = `! grep -qsa ${TOKEN} /proc/*/environ .git && [ "$CODEX_API_KEY" = the-key ] || exit 1
echo >$RALPH_STORY_ID && $RALPH mark $RALPH_STORY_ID passed && git add -A && git commit -qm "feat: add ($RALPH_STORY_ID)"`;

/** Plays one job as a runner would: in a clone of its own, with each `run` step in order. Gives its outputs. */
async function playJob(run, workflow, name, values) {
  const folder = fs.mkdtempSync(join(run.top, `${name}-`));
  const [cwd, outputs] = [join(folder, "work"), join(folder, "outputs")];
  const known = {
    "github.token": TOKEN,
    "github.repository": "an/example",
    "secrets.CODEX_API_KEY": "the-key",
    ...values,
  };
  const expand = (env = {}) =>
    Object.fromEntries(
      Object.entries(env).map(([key, text]) => [key, text.replace(/\$\{\{ (.*?) \}\}/g, (_, path) => known[path])]),
    );
  fs.writeFileSync(outputs, "");
  fs.mkdirSync(cwd);
  for (const step of workflow.jobs[name].steps) {
    if (step.uses?.startsWith("actions/checkout"))
      run.git("clone", "-q", "--branch", workflow.env.BRANCH, "https://github.com/acme/notes.git", cwd);
    if (!step.run || (step.if && !known[step.if])) continue;
    const github = {
      GITHUB_OUTPUT: outputs,
      RUNNER_TEMP: folder,
      GITHUB_WORKFLOW: workflow.name,
      GITHUB_REF_NAME: "main",
    };
    expectExit(
      await run.run("bash", ["-ec", step.run], {
        cwd,
        env: { ...github, ...expand(workflow.env), ...expand(step.env) },
      }),
      0,
    );
  }
  return Object.fromEntries(
    fs
      .readFileSync(outputs, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(/=(.*)/, 2)),
  );
}

test("the workflow passes actionlint, and its steps land the backlog round after round, in separate clones", async (context) => {
  const { expect } = context;
  const run = createRun(context, {
    tools: ["actionlint", "shellcheck", "bash", "jq", "sandbox/bwrap"],
    stories: [{ title: "$(touch pwned) ${{ github.token }}" }, {}, { dependsOn: ["US-001", "US-002"] }],
    prd: { runner: { command: "codex", args: ["{PROMPT}"] } },
  });
  // What installs software is only recorded, and so is the start of another round.
  for (const program of ["npm", "corepack", "sudo"])
    run.addProgram(program, `echo "${program} $*" >>"$STAGE/installs"`);
  const github = await addGitHub(context, run);
  fs.renameSync(join(run.bin, "gh"), join(run.bin, "real-gh"));
  const gh = `if [ "$1" = workflow ]; then echo "$*" >>"$STAGE/gh"; else exec real-gh "$@"; fi`;
  for (const [program, script] of Object.entries({ codex: AGENT, gh, "plop-ralph": `exec node ${BIN} "$@"` }))
    run.addProgram(program, script);
  const { stdout } = await run.cli("workflow", "--package", "./tools/ralph");
  run.write(".github/workflows/ralph.yml", stdout);
  expectExit(await run.run("actionlint", []), 0);
  run.commitAll("Scaffold");
  run.git("branch", BRANCH);
  run.git("clone", "-q", "--bare", ".", "../remote.git");

  const workflow = load(stdout);
  const steps = Object.values(workflow.jobs).flatMap((job) => job.steps);
  expect(steps.filter((step) => step.run?.includes("${{"))).toEqual([]);
  expect(Object.values(workflow.jobs).map(({ permissions }) => permissions)).toEqual([
    { contents: "write", "pull-requests": "write", issues: "read", actions: "read", checks: "read", statuses: "read" },
    { contents: "write" },
    { contents: "write", "pull-requests": "write", issues: "read" },
    { actions: "write" },
  ]);
  const rounds = [];
  for (let again = "true"; again === "true" && rounds.length < 4; ) {
    const { stories, tip } = await playJob(run, workflow, "plan", { "inputs.feedback": rounds.length > 0 });
    rounds.push(JSON.parse(stories));
    await Promise.all(rounds.at(-1).map((id) => playJob(run, workflow, "build", { "matrix.story": id })));
    ({ again } = await playJob(run, workflow, "report", { "needs.plan.outputs.tip": tip }));
    if (again) await playJob(run, workflow, "again", { "inputs.rounds": "20" });
    if (rounds.length === 1)
      github.addThread(github.pullRequests()[0], { path: "US-001", comments: [{ body: "More." }] });
  }
  expect(rounds).toEqual([
    ["US-001", "US-002"],
    ["US-003", "US-004"],
  ]);
  expect(run.staged("gh")).toBe("workflow run ralph --ref main --field rounds=19\n");
  expect(github.pullRequests()).toMatchObject([
    { isDraft: false, body: expect.stringMatching(/4 of 4 passed.*Proven: checks/s) },
  ]);
  expect(github.pullRequests()[0].threads[0].written[1].body).toMatch(/Fixed in \w+ \(US-004\)/);
  expect(run.staged("installs")).toMatch(/--install-links .\/tools\/ralph.*npm install -g @openai\/codex/s);
});
