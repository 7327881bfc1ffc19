// The lines that a scaffold adds to .gitignore and to .ralph/.gitattributes. The user's own lines stay.

import { GITIGNORE_HEADING, RUNTIME_FILES } from "../core/paths.ts";

/** GitHub folds a generated file in a pull request. The prompt has the checks, so it is left to be reviewed. */
const ATTRIBUTES = [
  "/ralph.* linguist-generated",
  "/RUNBOOK.md linguist-generated",
  "/package.json linguist-generated",
  "/.* linguist-generated",
  // bash cannot run a script that git has checked out with CRLF.
  "ralph.sh text eol=lf",
];

export function missingIgnoreLines(gitignore: Buffer | undefined): string[] {
  return missingFrom(gitignore, RUNTIME_FILES);
}

export function missingAttributes(attributes: Buffer | undefined): string[] {
  return missingFrom(attributes, ATTRIBUTES);
}

export function withIgnoreLines(gitignore: Buffer = Buffer.alloc(0)): Buffer {
  const missing = missingIgnoreLines(gitignore);
  const block = [GITIGNORE_HEADING, ...RUNTIME_FILES];
  const lacksWholeBlock = missingFrom(gitignore, block).length === block.length;
  if (!lacksWholeBlock) return withLines(gitignore, missing);
  return withLines(gitignore, gitignore.length > 0 ? ["", ...block] : block);
}

export function withAttributes(attributes: Buffer = Buffer.alloc(0)): Buffer {
  return withLines(attributes, missingAttributes(attributes));
}

function missingFrom(file: Buffer | undefined, wanted: string[]): string[] {
  const text = file?.toString("utf8").replace(/^\uFEFF/, "") ?? "";
  const present = text.split("\n").map((line) => line.replace(/ *\r?$/, ""));
  return wanted.filter((line) => !present.includes(line));
}

function withLines(file: Buffer, lines: string[]): Buffer {
  if (lines.length === 0) return file;
  const lineEnd = file.length > 0 && file.at(-1) !== 0x0a ? "\n" : "";
  return Buffer.concat([file, Buffer.from(`${lineEnd}${lines.join("\n")}\n`)]);
}
