import { execSync } from "node:child_process";
import { cpSync } from "node:fs";
import { basename } from "node:path";
import { expect } from "vitest";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "../support/tools.ts";

const TOOLS = ["node", "npm", "npx"];
const NOT_IN_A_CLONE = ["node_modules", ".git", ".tools", ".mypy_cache", ".ruff_cache"];

export const SCAFFOLD_FLAGS = [
  ...["--agent", "claude", "--runtime", "js", "--description", "A to-do list"],
  ...["--story", "Add a task", "--criterion", "The task is listed", "--no-checks", "--yes"],
];
export const AMEND_FLAGS = ["--story", "Remove a task", "--criterion", "The task is gone", "--yes"];

/** A sandbox whose npm reaches the same registry as this machine's, and shares its cache. */
export function createNpmSandbox(context) {
  requireTools(context, ...TOOLS);
  const sandbox = createSandbox(context, { tools: TOOLS });
  const config = JSON.parse(execSync("npm config list --json", { cwd: PROJECT_ROOT, encoding: "utf8" }));
  for (const name of ["registry", "cafile", "cache", "proxy", "https-proxy", "noproxy"]) {
    if (config[name]?.length) sandbox.env[`npm_config_${name}`] = String(config[name]);
  }
  if (process.env.NODE_EXTRA_CA_CERTS) sandbox.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  sandbox.env.npm_config_prefer_offline = "true";
  for (const name of ["audit", "fund", "update_notifier"]) sandbox.env[`npm_config_${name}`] = "false";
  return sandbox;
}

/** The working tree as a fresh clone would have it, with nothing installed. */
export function copyCheckout(destination) {
  cpSync(PROJECT_ROOT, destination, { recursive: true, filter: (path) => !NOT_IN_A_CLONE.includes(basename(path)) });
}

export async function succeed(sandbox, command, args, options) {
  const result = await sandbox.run(command, args, options);
  expect(result.code, result.output).toBe(0);
  return result;
}

export function titlesIn(sandbox) {
  return sandbox.readJson("prd.json").userStories.map((story) => story.title);
}

/** Takes the scaffold through `run`, with a script in the place of its agent, which builds each story and then reviews it. */
export async function expectRunToLand(sandbox, command, args = []) {
  sandbox.addProgram(
    sandbox.readJson("prd.json").runner.command,
    `if [ "$RALPH_ROLE" = review ]; then
      form=$(sed 's/null/true/; s/"evidence": ""/"evidence": "Seen"/' "$RALPH_VERDICT"); echo "$form" >"$RALPH_VERDICT"
    else
      echo done >"$RALPH_STORY_ID.txt"; eval "$(sed -n 's/^When the story is done, run: //p' "$RALPH_BRIEF")"; git add -A; git commit -qm "feat: $RALPH_STORY_ID"
    fi`,
  );
  const { output } = await succeed(sandbox, command, [...args, "run"]);
  expect(output).toContain("Every story has passed.");
  expect(sandbox.git("log", "-1", "--format=%(trailers)")).toMatch(/Ralph-Story: US-00\d.*reviewed/s);
}
