// The checks prove a story only as far as the story left them alone. These flags say where to look.
import type { IterationEvent } from "../../helpers/journal/types.ts";
import { changesIn, readBlobs } from "./changes.ts";
import { checkFlags, isManifest } from "./review-checks.ts";
import { mayHoldTests, testFlags } from "./review-tests.ts";

export type Flag = ReturnType<typeof testFlags | typeof checkFlags>[number];

/** The flags of each passing iteration whose commits the repo still has. */
export function review(root: string, passes: IterationEvent[]): Map<IterationEvent, Flag[]> {
  const ranges = passes.map((pass) => ({ pass, base: pass.base, commit: pass.commit ?? "" }));
  const changes = changesIn(root, ranges);
  const wanted = [...changes.values()].flat().filter((change) => mayHoldTests(change) || isManifest(change.path));
  const texts = readBlobs(root, [
    ...wanted.flatMap(({ before, after }) => [before, after]).filter((id) => id !== undefined),
    ...[...changes.keys()].map(({ commit }) => `${commit}:package.json`),
  ]);
  const textOf = (name = ""): string => texts.get(name) ?? "";

  const flags = new Map<IterationEvent, Flag[]>();
  for (const range of ranges) {
    const changed = changes.get(range);
    if (!changed) continue;
    const commands = range.pass.checks.map(({ command }) => command);
    const manifest = textOf(`${range.commit}:package.json`);
    flags.set(range.pass, [...testFlags(changed, textOf), ...checkFlags(changed, textOf, commands, manifest)]);
  }
  return flags;
}
