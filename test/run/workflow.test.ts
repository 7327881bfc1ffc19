// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the workflow's own expressions
import * as fs from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { BIN, createRun } from "../support/run.ts";

const AGENT = `! grep -qsa push-token /proc/*/environ .git && [ "$CODEX_API_KEY" = the-key ] || exit 1
echo >$RALPH_STORY_ID && $RALPH mark $RALPH_STORY_ID passed && git add -A && git commit -qm "feat: add ($RALPH_STORY_ID)"`;
/** Records its calls, and knows of a pull request once one was made. */
const GH = `echo "$*" >>"$STAGE/gh"; for last; do :; done
case "$1 $2" in "pr list") [ ! -e "$STAGE/body" ] || echo 7 ;; pr\\ *) cp "$last" "$STAGE/body" ;; esac`;

/** Plays one job as a runner would: in a clone of its own, with each `run` step in order. Gives its outputs. */
async function playJob(run, workflow, name, values) {
  const folder = fs.mkdtempSync(join(run.top, `${name}-`));
  const [cwd, outputs] = [join(folder, "work"), join(folder, "outputs")];
  const known = {
    "github.token": "push-token",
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
      run.git("clone", "-q", "--branch", workflow.env.BRANCH, join(run.top, "remote.git"), cwd);
    if (!step.run) continue;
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
  // What installs software is only recorded, and GitHub's own CLI is a stand-in.
  for (const program of ["npm", "corepack", "sudo"])
    run.addProgram(program, `echo "${program} $*" >>"$STAGE/installs"`);
  for (const [program, script] of Object.entries({ codex: AGENT, gh: GH, "plop-ralph": `exec node ${BIN} "$@"` }))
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
    { contents: "read" },
    { contents: "write" },
    { contents: "read", "pull-requests": "write" },
    { actions: "write" },
  ]);
  const rounds = [];
  for (let again = "true"; again === "true" && rounds.length < 4; ) {
    const { stories, tip } = await playJob(run, workflow, "plan");
    rounds.push(JSON.parse(stories));
    await Promise.all(rounds.at(-1).map((id) => playJob(run, workflow, "build", { "matrix.story": id })));
    ({ again } = await playJob(run, workflow, "report", { "needs.plan.outputs.tip": tip }));
    if (again) await playJob(run, workflow, "again", { "inputs.rounds": "20" });
  }
  expect(rounds).toEqual([["US-001", "US-002"], ["US-003"]]);
  expect(run.staged("gh")).toMatch(
    /pr create --head ralph\/test.*workflow run ralph --ref main --field rounds=19.*pr edit 7/s,
  );
  expect(run.staged("body")).toMatch(/3 of 3 passed.*Proven: checks/s);
  expect(run.staged("installs")).toMatch(/--install-links .\/tools\/ralph.*npm install -g @openai\/codex/s);
});
