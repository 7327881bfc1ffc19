import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspectLock } from "../helpers/journal/lock.ts";
import { OVERRIDES_FOLDER } from "../helpers/prompt/customization.ts";
import { bundledTemplate, TEMPLATE_NAMES } from "../helpers/prompt/template.ts";
import { findRepoRoot } from "../helpers/repo/git.ts";
import { UserError } from "../helpers/user-error.ts";
import { readOptions } from "./options.ts";

const USAGE = `Usage: plop-ralph templates

Copies the prompt and runbook templates to ${OVERRIDES_FOLDER}/, where they
override the bundled ones. A file that is already there is kept.
`;

const NEXT = `
Edit them, and delete one that you leave as it is. They apply when you scaffold,
or, in a repo that has a loop, after: plop-ralph --rebuild-meta
`;

// Prettier takes .hbs for HTML, and would join the lines of the Markdown.
const PRETTIER_OPT_OUT = '{ "parser": "markdown", "requirePragma": true }\n';

export async function run(argv: string[]): Promise<number> {
  if (!readOptions(argv, { usage: USAGE, flags: {} })) return 0;
  const root = findRepoRoot(process.cwd());
  if (inspectLock(root).state !== "none") {
    throw new UserError(".ralph/.lock exists, and a loop undoes changes to .ralph/. Let the loop finish first.");
  }
  for (const folder of [".ralph", OVERRIDES_FOLDER]) makeFolder(root, folder);
  createFile(root, `${OVERRIDES_FOLDER}/.prettierrc`, PRETTIER_OPT_OUT);
  for (const name of TEMPLATE_NAMES) {
    const file = `${OVERRIDES_FOLDER}/${name}`;
    process.stdout.write(createFile(root, file, bundledTemplate(name)) ? `Copied ${file}\n` : `Kept your ${file}\n`);
  }
  process.stdout.write(NEXT);
  return 0;
}

function makeFolder(root: string, folder: string): void {
  const path = join(root, folder);
  if (!createUnlessPresent(folder, () => mkdirSync(path)) && !lstatSync(path).isDirectory()) {
    throw new UserError(`${folder} is a symlink or a file, where a folder belongs. Move it away.`);
  }
}

function createFile(root: string, file: string, text: string): boolean {
  return createUnlessPresent(file, () => writeFileSync(join(root, file), text, { flag: "wx" }));
}

function createUnlessPresent(name: string, create: () => void): boolean {
  try {
    create();
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") return false;
    throw new UserError(`Cannot create ${name}: ${code}. Check the folder's permissions and the free space.`);
  }
}
