// Paths into the user's checkout, wherever they stand in a variable's value.

import { existsSync, realpathSync, statSync } from "node:fs";
import { delimiter, isAbsolute, posix, relative, resolve } from "node:path";
import type { Repo } from "../../core/context.ts";
import { isInside } from "../../files/is-inside.ts";
import { escapeRegExp } from "../../text/escape-regexp.ts";

const LARGEST_COPY = 2 ** 30;
const SEPARATORS = String.raw`\s:;,="'()[\]`;
/** A path starts a word, or follows a flag such as -I, or a scheme such as sqlite://. `postgres:///app` is no path. */
const BEFORE = `(?<=^|[${SEPARATORS}@]|(?:^|[${SEPARATORS}])-[A-Za-z]+|(?<!postgres|postgresql|mysql):/{2,3})`;
const REST = String.raw`((?:[/\\][^${SEPARATORS}?#]*)?)(?=$|[${SEPARATORS}?#])`;

/** The checkout's real path, and the one through a link by which the user's shell reached it. */
export function namesOfCheckout({ root, env: { PWD = "" } }: Repo): string[] {
  if (!isAbsolute(PWD) || !existsSync(PWD)) return [root];
  const linked = resolve(PWD, relative(realpathSync(PWD), root));
  return linked !== root && existsSync(linked) && realpathSync(linked) === root ? [root, linked] : [root];
}

function patternFor(roots: string[]): RegExp {
  const names = roots.map(escapeRegExp);
  return new RegExp(`${BEFORE}(?:${names.join("|")})${REST}`, "g");
}

function leavesCheckout(rest: string): boolean {
  return posix.normalize(`.${rest.replaceAll("\\", "/")}`).split("/")[0] === "..";
}

/** A socket cannot be copied into a lane, and a huge file would be copied for each commit. */
export function cannotBeCopied(path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && !stats.isDirectory() && (!stats.isFile() || stats.size > LARGEST_COPY);
}

/** A path that cannot be copied stays as it is. */
export function withPathsIn(laneRoot: string, roots: string[], value: string): string {
  if (!roots.some((root) => value.includes(root))) return value;
  return value.replace(patternFor(roots), (path, rest: string) =>
    leavesCheckout(rest) || cannotBeCopied(path) ? path : laneRoot + rest,
  );
}

/** From the top of the checkout. This is pure. */
export function pathsNamedIn(roots: string[], value: string): string[] {
  if (!roots.some((root) => value.includes(root))) return [];
  const inWords = [...value.matchAll(patternFor(roots))].map(([path]) => path);
  // A value that is one path, or a list of them, may have spaces.
  const paths = [...inWords, ...value.split(delimiter).filter((path) => isAbsolute(path))];
  const named = roots.flatMap((root) =>
    paths.filter((path) => isInside(root, path)).map((path) => relative(root, path)),
  );
  return [...new Set(named)];
}
