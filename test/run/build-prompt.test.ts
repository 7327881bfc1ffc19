import { expect, test } from "vitest";
import { parseChecks } from "../../helpers/core/checks.ts";
import { buildPrompt } from "../../helpers/run/steps/build-prompt.ts";
import { renderDocuments } from "../../helpers/scaffold/prompt/index.ts";
import { expectExit } from "../loop/scenario.ts";
import { story } from "../support/loop.ts";
import { createRun } from "../support/run.ts";

function scaffolded(settings, overrides = {}) {
  const usual = { runCommand: "node .ralph/ralph.js", validityCheck: "jq empty prd.json", checks: ["sh check.sh"] };
  const all = { ...usual, memoryFile: "GEMINI.md", method: "plain", roles: false, ...settings };
  return renderDocuments(all, { overrides, strays: [] }).prompt;
}

function promptFor(prompt, hasPromptTemplate = false) {
  const prd = { project: "demo", description: "A demo.", userStories: [story(1)] };
  const controls = { prd, prompt, checks: parseChecks(prompt, console), rules: "", hasPromptTemplate };
  const briefing = {
    controls,
    story: story(1),
    past: { attempts: 0 },
    review: "always",
    progress: "",
    uncommitted: [],
  };
  return buildPrompt(briefing, []);
}

test("a builder gets its story in its prompt, and hands it in with the one command that is there", async (context) => {
  const handIn = `work; eval "$(printf '%s' "$2" | grep 'git commit' | sed 's/<subject>/feat: add it/')"`;
  const run = createRun(context, { prompt: scaffolded(), builds: [handIn] });
  expectExit(await run.cli("show"), 0, "==> .ralph/runs/prompt.md <==", "## If");
  expectExit(await run.cli("run"), 0);
  const [, prompt] = run.argsGiven("build-US-001-1");
  expect(prompt).toMatch(/Part 1 works.*latest:\n\n {4}Start\n.*GEMINI\.md.*- `sh check\.sh`\n$/s);
  expect(prompt).not.toMatch(/brief\.md|jq empty|Stay on this branch/);
  expect(run.git("log", "-1", "--format=%s")).toBe("feat: add it (US-001)");
  expect(run.read(".ralph/progress.txt")).toContain("US-001:");
});

test("it keeps the method, the roles and checks that were edited by hand", () => {
  const prompt = scaffolded({ method: "tdd", roles: true }).replace("sh check.sh", "make test");
  expect(promptFor(prompt)).toMatch(/test first.*## Points of View.*Security.*- `make test`\n$/s);
});

test("a prompt that the user reworded, by hand or in a template, is used in its place", () => {
  const template = "Be brief, and note it in {{MEMORY_FILE}}.\n\n## Quality Requirements\n\n{{QUALITY_CHECKS}}";
  expect(promptFor(scaffolded().replace("## Rules", "## Rules\n\n- Use tabs."))).toBeUndefined();
  expect(promptFor(scaffolded({}, { "prompt.md.hbs": template }), true)).toBeUndefined();
  expect(promptFor(scaffolded(), true)).toContain("Part 1 works");
});
