// Telling a change that can alter what a project does from one to its documents or comments.

import { posix } from "node:path";
import type { Outlined } from "./mutations.ts";
import type { Parted } from "./parts.ts";
import { outlineOf } from "./syntax/outline.ts";
import { isCode } from "./test-paths.ts";

const DOCUMENT =
  /\.(md|markdown|rst|adoc)$|(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(S|LOG)|HISTORY|NEWS)(\.txt)?$/i;

/** For the languages that are not parsed: the lines that hold only a comment. */
const COMMENT_LINES: [extension: RegExp, line: RegExp][] = [
  [/^\.(java|kt|cs|php|swift|dart|c|cc|cpp|[cm]?[jt]sx?|go|rs)$/, /^(\/\/|\/\*(?!.*\*\/.)|\*( |\/?$))/],
  [/^\.(rb|sh|bats|exs?|py)$/, /^#(?!!)/],
];

export function isDocument(path: string): boolean {
  return DOCUMENT.test(path) || (/^docs?\//.test(path) && !isCode(path));
}

export async function outlined({ path, before, text }: Parted): Promise<Outlined | undefined> {
  const [was, is] = await Promise.all([outlineOf(path, before.code), outlineOf(path, text)]);
  return was && is && { path, text, before: was, after: is };
}

export async function changesOnlyComments({ path, existed, exists, before, after }: Parted): Promise<boolean> {
  // The text of a file that is no code was not read.
  if (!existed || !exists || !isCode(path)) return false;
  const [was, is] = await Promise.all([outlineOf(path, before.code), outlineOf(path, after.code)]);
  if (was && is) return was.shape === is.shape;

  const [, comment] = COMMENT_LINES.find(([extension]) => extension.test(posix.extname(path))) ?? [];
  const live = (code: string): string =>
    code
      .split("\n")
      .filter((line) => line.trim() && !comment?.test(line.trim()))
      .join("\n");
  return live(before.code) === live(after.code);
}
