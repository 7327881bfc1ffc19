// The files that an agent obeys as it starts. A reviewer must find none of the builder's words in them.

import { existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { posix, relative } from "node:path";
import { at } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import { isInside } from "../../files/is-inside.ts";
import { restoreFiles } from "../../git/trees.ts";
import { trackedFiles } from "../lanes/checkout.ts";
import { copiedFiles, LOADED_BY_AGENTS } from "../lanes/copied-files.ts";
import type { Lane } from "../lanes/index.ts";

const ALSO_LOADED = /^(AGENT\.md$|\.(amp|windsurf|clinerules|rules)\b|\.github\/(agents|prompts)\/)/;
/** As in "See @docs/style.md". */
const IMPORT = /(?<=^|[\s(])@([\w./-]*[\w-])/g;
const PROSE = /\.(mdc?|mdx|markdown|txt|rst)$/i;

/** An agent that works in a subfolder loads that folder's too. */
export function isLoadedByAgents(path: string): boolean {
  const folders = path.split("/");
  const fromEachFolder = folders.map((_, depth) => folders.slice(depth).join("/"));
  return fromEachFolder.some((rest) => LOADED_BY_AGENTS.test(rest) || ALSO_LOADED.test(rest));
}

/** Where a link leads. Nothing unless that is a file of the lane's. */
function realFile(lane: Lane, file: string): string | undefined {
  if (!existsSync(at(lane, file)) || !statSync(at(lane, file)).isFile()) return undefined;
  const [root, real] = [realpathSync(lane.root), realpathSync(at(lane, file))];
  return isInside(root, real) ? relative(root, real).replaceAll("\\", "/") : undefined;
}

/**
 * Puts those of the `changed` files back to `base`, with the documents that they import or link to, and gives their
 * names. Imported code is what the reviewer must judge, so there the import is cut instead.
 */
export async function restoreInstructions(lane: Lane, base: string, changed: string[]): Promise<string[]> {
  const restored = changed.filter(isLoadedByAgents);
  await restoreFiles(lane, base, restored);

  const present = [...(await trackedFiles(lane, ["."])).keys(), ...(await copiedFiles(lane))];
  const loaded = new Set(present.filter((file) => isLoadedByAgents(file) && PROSE.test(file)));
  for (const name of loaded) {
    const file = realFile(lane, name);
    if (!file) continue;
    if (changed.includes(file) && !restored.includes(file)) {
      restored.push(file);
      await restoreFiles(lane, base, [file]);
    }
    const text = readText(at(lane, file));
    const withoutCode = text.replace(IMPORT, (whole, target: string) => {
      const imported = posix.join(posix.dirname(name), target);
      if (PROSE.test(imported)) loaded.add(imported);
      return !PROSE.test(imported) && changed.includes(imported) ? target : whole;
    });
    if (withoutCode !== text) writeFileSync(at(lane, file), withoutCode);
  }
  return restored;
}
