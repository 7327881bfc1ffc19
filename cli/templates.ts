import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { UserError } from "../helpers/core/user-error.ts";
import { reasonOf, refuseOddEntries } from "../helpers/files/read.ts";
import { findRepoRoot } from "../helpers/git/checkout.ts";
import { RALPH_FOLDER } from "../helpers/scaffold/layout.ts";
import { refuseIfDriverLocked } from "../helpers/scaffold/locked.ts";
import { OVERRIDES_FOLDER } from "../helpers/scaffold/prompt/customization.ts";
import { bundledTemplate, TEMPLATE_NAMES } from "../helpers/scaffold/prompt/template.ts";

const NEXT = `
Edit the ones that you want to change, and delete the rest. They apply when you
scaffold or, in a repo that has a loop, after: plop-ralph --rebuild-meta
Those of the review, the plan and the acceptance apply from their next use.
`;

// Prettier takes .hbs for HTML, and would join the lines of the Markdown.
const PRETTIER_OPT_OUT = '{ "parser": "markdown", "requirePragma": true }\n';

export function addTemplates(program: Command): void {
  program
    .command("templates")
    .summary("Copy the templates of the prompts and the runbook, to edit them")
    .description(
      `Copies the templates of the prompts and the runbook to ${OVERRIDES_FOLDER}/, where they override the bundled ones. A file that is already there is kept.`,
    )
    .action(copyTemplates);
}

async function copyTemplates(): Promise<void> {
  const root = await findRepoRoot(process.cwd());
  // A driver would take the new files for the agent's doing, and remove them.
  refuseIfDriverLocked(root);
  refuseOddEntries(root, "folder", [RALPH_FOLDER, OVERRIDES_FOLDER]);
  createFile(root, `${OVERRIDES_FOLDER}/.prettierrc`, PRETTIER_OPT_OUT);
  for (const name of TEMPLATE_NAMES) {
    const file = `${OVERRIDES_FOLDER}/${name}`;
    process.stdout.write(createFile(root, file, bundledTemplate(name)) ? `Copied ${file}\n` : `Kept your ${file}\n`);
  }
  process.stdout.write(NEXT);
}

/** False when the file is already there. */
function createFile(root: string, file: string, text: string): boolean {
  try {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text, { flag: "wx" });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw new UserError(`Cannot create ${file} (${reasonOf(error)}). Fix that, and run this again.`);
  }
}
