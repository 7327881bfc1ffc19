// The files that an agent obeys as it starts. A reviewer must find none of the builder's words in them.

import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import { dropImportsOf, isLoadedByAgents } from "../../agents/instructions.ts";
import { at } from "../../core/context.ts";
import { restoreFiles } from "../../git/trees.ts";
import { trackedFiles } from "../lanes/checkout.ts";
import { copiedFiles } from "../lanes/copied-files.ts";
import type { Lane } from "../lanes/index.ts";

const PROSE = /\.(md[cx]?|markdown|txt|rst)$/i;

/** An agent that works in a subfolder loads that folder's too. */
function isLoadedAtAnyDepth(path: string): boolean {
  const folders = path.split("/");
  return folders.some((_, depth) => isLoadedByAgents(folders.slice(depth).join("/")));
}

/**
 * Puts those of the `changed` files back to `base`, with the documents that they link to or import, and gives their
 * names. Imported code stays, since it is what the reviewer must judge.
 */
export async function restoreInstructions(lane: Lane, base: string, changed: string[]): Promise<string[]> {
  const loaded = changed.filter(isLoadedAtAnyDepth);
  await restoreFiles(lane, base, loaded);

  const present = [...(await trackedFiles(lane, ["."])).keys(), ...(await copiedFiles(lane))];
  const linkTargets = present
    .filter((file) => isLoadedAtAnyDepth(file) && existsSync(at(lane, file)))
    .map((file) => relative(realpathSync(lane.root), realpathSync(at(lane, file))).replaceAll("\\", "/"));
  const linked = changed.filter((file) => linkTargets.includes(file) && !loaded.includes(file));
  await restoreFiles(lane, base, linked);

  const others = changed.filter((file) => !loaded.includes(file) && !linked.includes(file));
  const imported = dropImportsOf(others, lane.root, present).filter((file) => PROSE.test(file));
  await restoreFiles(lane, base, imported);
  return [...loaded, ...linked, ...imported];
}
