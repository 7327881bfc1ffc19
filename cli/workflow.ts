// `plop-ralph workflow`: a GitHub Actions workflow in which the job matrix schedules `run --story ID --push`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the workflow's own expressions
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { agentOfRunner } from "../helpers/agents/chosen.ts";
import type { Prd } from "../helpers/backlog/types.ts";
import { StandardStreams } from "../helpers/core/terminal.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { findScaffold } from "../helpers/history/locate.ts";
import { findControls } from "../helpers/run/controls.ts";
import { allAgents } from "../helpers/run/settings.ts";
import { fillTemplate } from "../helpers/scaffold/prompt/template.ts";

const DEFAULT_RUNNERS = 4;
const COMMON_STEPS = [
  "- uses: actions/checkout@v7",
  "  with:",
  "    ref: ${{ env.BRANCH }}",
  "    fetch-depth: 0",
  "    submodules: recursive",
  "    lfs: true",
  "    persist-credentials: false",
  "- uses: actions/setup-node@v7",
  "  with:",
  "    node-version: 22",
  "- name: Install plop-ralph",
  "  # npm 12 takes no git or tarball URL unless it is told to. Earlier versions overlook these settings.",
  "  env:",
  "    npm_config_allow_git: root",
  "    npm_config_allow_remote: root",
  '  run: npm install --global --install-links "${PACKAGE:?Set the repository variable PLOP_RALPH_PACKAGE}"',
];

export function addWorkflow(program: Command): void {
  program
    .command("workflow")
    .summary("Print a GitHub Actions workflow that builds the stories on runners")
    .description(
      "Prints a workflow for this repo's agent. Each round builds every ready story on a runner of its own, and opens or updates a pull request whose body is the report. Its input `feedback` first makes stories of the review.",
    )
    .option(
      "--package <SPEC>",
      "Where the runners install plop-pack-ralph from. The default is the repository variable PLOP_RALPH_PACKAGE.",
    )
    .addHelpText("after", "\nExample:\n  plop-ralph workflow > .github/workflows/ralph.yml")
    .action(async (options: { package?: string }) => {
      const { prd } = await findControls({ root: await findScaffold(), terminal: new StandardStreams() });
      process.stdout.write(workflowFor(prd, options.package));
    });
}

function yamlText(text: string): string {
  if (text.includes("${{")) throw new UserError(`GitHub would read "${text}" as an expression. Choose another name.`);
  return JSON.stringify(text);
}

function indent(lines: string[], spaces: number): string {
  return lines.map((line) => " ".repeat(spaces) + line).join("\n");
}

function workflowFor(prd: Prd, spec: string | undefined): string {
  const agents = allAgents(prd, {}).map(({ runner }) => agentOfRunner(runner));
  const installs = agents.map(({ name, install, keyVariable }) => {
    const reminder = `# Add the commands that install ${name === "custom" ? "your agent" : name} and log it in.`;
    if (!install?.startsWith("npm install")) return [reminder];
    // npm 12 runs a package's install script only if it is told to.
    const command = `npm_config_allow_scripts=${install.split(" ").at(-1)} ${install}`;
    return keyVariable ? [command] : [command, `# Add the commands that log ${name} in.`];
  });
  const secrets = agents.flatMap(({ keyVariable }) =>
    keyVariable ? `${keyVariable}: \${{ secrets.${keyVariable} }}` : [],
  );
  const values = {
    BRANCH: yamlText(prd.branchName),
    PACKAGE: spec ? yamlText(spec) : "${{ vars.PLOP_RALPH_PACKAGE }}",
    JOBS: String(prd.loop?.jobs ?? DEFAULT_RUNNERS),
    COMMON_STEPS: indent(COMMON_STEPS, 6),
    // Corepack brings the pnpm or Yarn that the project names.
    INSTALL: indent(["corepack enable", ...new Set(installs.flat())], 10),
    SECRETS: indent([...new Set(secrets)], 10),
  };
  const template = readFileSync(new URL("../templates/workflow.yml.hbs", import.meta.url), "utf8");
  return fillTemplate(template, "workflow.yml.hbs", values).text;
}
