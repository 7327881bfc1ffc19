import { mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { UserError } from "../../../../helpers/core/user-error.ts";
import { ignoredPaths } from "../../../../helpers/git/checkout.ts";
import { safeLine } from "../../../../helpers/terminal/text.ts";
import type { Report } from "../model.ts";
import { pageOf, SIGNATURE } from "./page.ts";

/** Replaces an earlier report, and no other file. */
export async function writePage(
  root: string,
  name: string,
  report: Report,
  messages: NodeJS.WriteStream,
): Promise<void> {
  if (/^US-\d+$/i.test(name)) {
    throw new UserError(
      `--html needs a file, and ${name} is a story. Try: plop-ralph report ${name} --html report.html`,
    );
  }
  const file = resolve(name);
  const page = pageOf(report, root);
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (existing?.isFile() && existing.size > 0 && !readFileSync(file).includes(SIGNATURE)) {
      throw new UserError(`${name} exists and is not a report. Name another file, or remove it first.`);
    }
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, page);
    // Such as /dev/stdout, where a message would end up in the page.
    if (file.startsWith("/dev/")) return;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code
      ? new UserError(`${name} cannot be written (${code}). Name a file in a folder that you may write to.`)
      : error;
  }
  messages.write(`Wrote ${safeLine(file)}\n`);
  if (await isSeenByGit(root, realpathSync(file))) {
    process.stderr.write(
      "Warning: git does not ignore it, so the loop will take it for uncommitted work.\n" +
        "Remove it before the next run, or write to .ralph/runs/report.html instead.\n",
    );
  }
}

async function isSeenByGit(root: string, file: string): Promise<boolean> {
  const path = relative(root, file);
  const isOutside = path.split(sep)[0] === ".." || isAbsolute(path);
  // The driver never counts .ralph/runs/, even before it has made that folder ignore itself.
  const isInRuns = path.startsWith(`.ralph${sep}runs${sep}`);
  return !isOutside && !isInRuns && (await ignoredPaths({ root }, [path])).length === 0;
}
