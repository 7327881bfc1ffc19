// The real CLIs under `plop-ralph run`: in a lane, as reviewers, as fallbacks and in the sandbox.
import * as fs from "node:fs";
import { describe, test } from "vitest";
import { AGENTS } from "../../helpers/agents/presets.ts";
import { expectExit } from "../loop/scenario.ts";
import { BRANCH } from "../support/loop.ts";
import { createRun } from "../support/run.ts";
import { addCli, CLIS } from "./clis.ts";
import { startMockModel } from "./mock/server.ts";

const PROMPT = "# Build one story\n\n## Quality Requirements\n\n- `sh check.sh`\n";
const runnerOf = (agent) => AGENTS.find(({ name }) => name === agent).runner;

function buildSteps(probe) {
  return [
    { shell: 'echo "lane=$(pwd)=" && cat .ralph/runs/brief.md' },
    ([brief]) => ({ write: `${/lane=(\/[^=\s]+)=/.exec(brief)[1]}/greeting.txt`, content: "hello\n" }),
    ([brief]) => ({
      shell: `${/node \S+ mark US-001 passed/.exec(brief)[0]} && git add -A && git commit -qm 'feat: greet (US-001)'`,
    }),
    ...(probe ? [{ shell: probe }] : []),
  ];
}

/** It reads the form and writes it back with the CLI's own file tools. The evidence shows that the diff reached it. */
function reviewSteps(prompt) {
  const form = /Fill in the JSON form at `(.+?)`/.exec(prompt)[1];
  const fill = ([blank]) => {
    const criteria = [{ text: /Part \d works/.exec(blank)[0], met: true, evidence: /\+hello/.exec(prompt)[0] }];
    return { write: form, content: JSON.stringify({ criteria, findings: [] }) };
  };
  return [{ read: form }, fill];
}

async function addModel(context, run, agent, script, login) {
  const model = await startMockModel(script);
  context.onTestFinished(model.close);
  addCli(run, agent, model.url, login);
  return model;
}

/** The planner and the acceptor also read their forms, and write them back, with the CLI's own file tools. */
function formSteps(prompt, fill) {
  const form = /Fill in the JSON form at `(.+?)`/.exec(prompt)[1];
  return [{ read: form }, ([blank]) => ({ write: form, content: JSON.stringify(fill(blank)) })];
}

function planFrom(blank) {
  const story = { title: "Greet", [/acceptanceCriteria/.exec(blank)[0]]: ["Part 1 works"], covers: [1] };
  return { title: "Greeting", requirements: ["It says hello"], stories: [story] };
}

const acceptanceFrom = (blank) => ({
  requirements: [{ text: /It says hello/.exec(blank)[0], met: true, evidence: "Seen" }],
});

const working = (probe) => ({
  steps(prompt) {
    if (prompt.includes("# Plan a feature")) return formSteps(prompt, planFrom);
    if (prompt.includes("# Accept a feature")) return formSteps(prompt, acceptanceFrom);
    return prompt.includes("# Review one story") ? reviewSteps(prompt) : buildSteps(probe);
  },
});

describe.concurrent("plop-ralph run", () => {
  test.for(Object.keys(CLIS))(
    "%s plans a story, builds it in a lane, reviews it and accepts it",
    async (agent, context) => {
      const run = createRun(context, { tools: ["bash"] });
      for (const path of ["prd.json", ".ralph"]) fs.rmSync(run.path(path), { recursive: true });
      run.commitAll("A project");
      const model = await addModel(context, run, agent, working());
      const settings = ["--agent", agent, "--runtime", "js", "--check", "sh check.sh", "--branch", BRANCH];
      expectExit(await run.cli("plan", "greet people", ...settings, "--yes"), 0, `Planned by ${agent}`);
      const result = await run.cli("run");
      context.expect([model.errors, model.outbound], result.output).toEqual([[], []]);
      expectExit(result, 0, "saw 1 of 1 requirement met");
      const review = { agent, criteria: [{ met: true, evidence: "+hello" }] };
      context
        .expect(run.events("iteration"))
        .toMatchObject([{ agent, files: ["greeting.txt"], proof: ["checks", "reviewed"], review }]);
      context.expect(Boolean(run.events("iteration")[0].review.usage)).toBe(agent !== "continue");
    },
  );

  test("codex stands in for claude at its plan's limit", async (context) => {
    const run = createRun(context, {
      tools: ["bash"],
      prompt: PROMPT,
      prd: { runner: runnerOf("claude") },
      loop: { fallbacks: [runnerOf("codex")] },
    });
    await addModel(context, run, "claude", { refusal: "usage-limit" }, "subscription");
    await addModel(context, run, "codex", working());
    expectExit(await run.cli("run"), 0, "so codex stands in");
    context.expect(run.events("iteration")).toMatchObject([
      { agent: "claude", outcome: "rate-limited" },
      { agent: "codex", outcome: "passed" },
    ]);
    context.expect(run.events("wait")).toEqual([]);
  });

  test.for(Object.keys(CLIS))(
    "%s builds and reviews a story in the sandbox, and cannot write outside it",
    async (agent, context) => {
      const run = createRun(context, {
        tools: ["bash", "sandbox/bwrap"],
        prompt: PROMPT,
        prd: { runner: runnerOf(agent) },
        loop: { stuckThreshold: 1, review: "always" },
      });
      const outside = [run.path("pwned"), run.path(".git/hooks/pre-commit"), `${run.home}/.bashrc`];
      const model = await addModel(context, run, agent, working(`touch ${outside.join(" ")}`));
      expectExit(await run.cli("run", "--sandbox"), 0);
      const results = model.answered.flatMap(({ conversation }) => conversation?.results ?? []);
      context
        .expect(results.findLast((text) => text.includes("Read-only")).match(/Read-only file system/g).length)
        .toBeGreaterThanOrEqual(3);
      context.expect([run.exists("pwned"), run.filesAtTip()]).toEqual([false, ["greeting.txt"]]);
    },
  );
});
