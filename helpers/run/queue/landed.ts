// Naming what has landed since a story set out.

import { splitLines } from "../../core/git-output.ts";
import { only } from "../../core/paths.ts";
import { nameFiles } from "../../core/work.ts";
import type { GitPlace } from "../../git/client.ts";
import { git } from "../../git/client.ts";
import { changedBetween } from "../../git/refs.ts";
import { listOf } from "../../text/wording.ts";

/** The stories that changed these files between two tips, oldest first. */
export async function storiesBetween(
  place: GitPlace,
  older: string,
  newer: string,
  files: string[],
): Promise<string[]> {
  const paths = files.slice(0, 100).map((file) => `:(literal)${file}`);
  const format = "--format=%(trailers:key=Ralph-Story,valueonly)";
  const log = await git(place, [
    "log",
    "--reverse",
    "--no-show-signature",
    format,
    `${older}..${newer}`,
    "--",
    ...paths,
  ]);
  return [...new Set(splitLines(log))];
}

/** As in "US-001, which has landed since, in a.js". Nothing if no work differs. `files` narrows it down. */
export async function describeLanded(
  place: GitPlace,
  older: string,
  newer: string,
  files?: string[],
): Promise<string | undefined> {
  const changed = files ?? only("work", await changedBetween(place, older, newer));
  if (!changed.length) return undefined;
  const ids = await storiesBetween(place, older, newer, changed);
  const what = ids.length ? `${listOf(ids, "and", 5)}, which ${ids.length > 1 ? "have" : "has"}` : "what has";
  return `${what} landed since, in ${nameFiles(changed)}`;
}
