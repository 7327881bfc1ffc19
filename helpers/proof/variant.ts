// The commit on which an experiment runs.

import type { Repo } from "../core/context.ts";
import { splitNul } from "../core/git-output.ts";
import { git } from "../git/client.ts";
import { authorshipOf, commitAs } from "../git/commits.ts";
import { readBlob } from "../git/objects.ts";
import { changesBetween, resolveCommit } from "../git/refs.ts";
import { treeWithChanges, writeBlob } from "../git/trees.ts";
import { scriptsReached } from "./check-flags.ts";
import type { CheckedRange } from "./flags.ts";
import { withoutInspectingScripts } from "./test-commands.ts";

/** The story's commit, with some files as they were at its base, and some given a new text. */
export interface Variant {
  putBack: string[];
  rewritten: Map<string, string>;
  /** The successful exits that the story added report a failure, which shows whether a test reaches one. */
  failsExits?: boolean;
  /** The checks that are not run on it. */
  leftOut?: string[];
}

const PACKAGE = "package.json";

async function withLeanScripts(repo: Repo, range: CheckedRange, variant: Variant): Promise<Map<string, string>> {
  const source = variant.putBack.includes(PACKAGE) ? range.base : range.commit;
  const text = variant.rewritten.get(PACKAGE) ?? String((await readBlob(repo, `${source}:${PACKAGE}`)) ?? "");
  const lean = withoutInspectingScripts(text, scriptsReached(range.commands, text));
  return lean === text ? variant.rewritten : new Map([...variant.rewritten, [PACKAGE, lean]]);
}

/** It has the parent, the message and the author of the story's commit, so a check that reads history sees no difference. */
export async function commitVariant(repo: Repo, range: CheckedRange, variant: Variant): Promise<string> {
  const { base, commit } = range;
  const [undone, rewritten, parent, authorship] = await Promise.all([
    changesBetween(repo, commit, base),
    withLeanScripts(repo, range, variant),
    resolveCommit(repo, `${commit}^`),
    authorshipOf(repo, commit),
  ]);
  const changes = undone.filter(({ file }) => variant.putBack.includes(file) && !rewritten.has(file));
  for (const [file, text] of rewritten) {
    const [entry = "100644"] = splitNul(await git(repo, ["ls-tree", "-z", commit, "--", `:(literal)${file}`]));
    changes.push({ file, mode: entry.slice(0, 6), hash: await writeBlob(repo, text), letter: "M" });
  }
  return commitAs(repo, parent, await treeWithChanges(repo, commit, changes), authorship);
}
