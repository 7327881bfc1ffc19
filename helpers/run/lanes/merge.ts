// Moving a story's work to a newer tip, in a lane.

import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { at } from "../../core/context.ts";
import { splitNul } from "../../core/git-output.ts";
import { refuse } from "../../core/user-error.ts";
import { MEMORY_FILES } from "../../core/work.ts";
import { git, tryGit } from "../../git/client.ts";
import { authorshipOf, commitAs, makeCommit } from "../../git/commits.ts";
import { stageFiles, treeOf } from "../../git/trees.ts";
import { LOCKFILES } from "../../proof/manifests.ts";
import { keepAllNotes, keepBothAdditions, MARKER_SIZE, withUsualMarkers } from "../queue/additions.ts";
import type { Work } from "../work.ts";
import { checkOut } from "./checkout.ts";
import type { Lane } from "./index.ts";
import { dropOwnObjects } from "./repository.ts";
import { refuseIfFailed, setUp } from "./setup.ts";
import { checkOutSubmodules, unpackSubmoduleDrafts } from "./submodules.ts";
import { bringHome } from "./transfer.ts";

/**
 * Runs a git command that merges into the lane's files and index, and gives the files that conflict.
 * With `joinsAdditions`, lines that both sides added at the same place are no conflict. In a memory file they never are.
 */
export async function mergeWith(lane: Lane, command: string[], { joinsAdditions = false } = {}): Promise<string[]> {
  const attributes = `${lane.stateFolder}/attributes`;
  writeFileSync(attributes, `* conflict-marker-size=${MARKER_SIZE}\n`);
  const settings = [`core.attributesFile=${attributes}`, "rerere.enabled=false", "merge.conflictStyle=diff3"];
  const { ok, error } = await tryGit(lane, [...settings.flatMap((one) => ["-c", one]), ...command]);
  if (ok) return [];
  const stages = splitNul(await git(lane, ["ls-files", "-z", "--unmerged"])).map((entry) =>
    entry.slice(entry.indexOf("\t") + 1),
  );
  if (!stages.length) refuse(`git ${command[0]} failed: ${error}`);

  const conflicts: string[] = [];
  for (const file of new Set(stages)) {
    const isOnAllSides = stages.filter((other) => other === file).length === 3;
    const mayJoin = joinsAdditions && isOnAllSides && !LOCKFILES.includes(basename(file));
    const resolve = MEMORY_FILES.includes(basename(file)) ? keepAllNotes : mayJoin ? keepBothAdditions : undefined;
    if (!(await resolveFile(lane, file, resolve))) conflicts.push(file);
  }
  return conflicts;
}

export function pick(lane: Lane, commit: string): Promise<string[]> {
  return mergeWith(lane, ["cherry-pick", "--no-commit", commit], { joinsAdditions: true });
}

/** Tells whether the file is resolved. If not, it is left with git's usual markers. */
async function resolveFile(lane: Lane, file: string, resolve?: (text: string) => string | undefined): Promise<boolean> {
  const path = at(lane, file);
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  // Latin-1 gives every byte back as it was.
  const text = readFileSync(path, "latin1");
  const resolved = resolve?.(text);
  writeFileSync(path, resolved ?? withUsualMarkers(text), "latin1");
  if (resolved !== undefined) await stageFiles(lane, [file]);
  return resolved !== undefined;
}

export async function unmergedFiles(lane: Lane): Promise<string[]> {
  return splitNul(await git(lane, ["diff", "-z", "--name-only", "--diff-filter=U"]));
}

/** The committed work as one commit on top of `tip`, or the files in which it conflicts with `tip`. */
export async function moveOnto(
  lane: Lane,
  work: Work,
  tip: string,
): Promise<{ commit: string } | { conflicts: string[] }> {
  if (work.base === tip) return { commit: work.commit };
  if (work.commit === work.base) return { commit: tip };
  await checkOut(lane, tip);
  const conflicts = await pick(lane, work.commit);
  if (conflicts.length) return { conflicts };
  const commit = await commitAs(lane, tip, await git(lane, ["write-tree"]), await authorshipOf(lane, work.commit));
  await bringHome(lane, [commit], [tip, work.commit]);
  return { commit };
}

/** Makes the lane hold the tip and the story's earlier work. Gives the files in which those two conflict. */
export async function layOutWork(
  lane: Lane,
  tip: string,
  work: Work | undefined,
  isTipSound: boolean,
): Promise<string[]> {
  await dropOwnObjects(lane);
  const moved = work ? await moveOnto(lane, work, tip) : { commit: tip };
  const start = "commit" in moved ? moved.commit : tip;
  const failed = await setUp(lane, await checkOut(lane, start));
  // If the story's own work or its merge broke the set-up, the agent is the one to fix it.
  if (start === tip && isTipSound) refuseIfFailed(lane, failed);
  if (!work || ("commit" in moved && !work.draft)) return [];

  // What was uncommitted stays so, and so does all of it if it conflicts.
  const whole = work.draft ?? work.commit;
  const loose =
    "commit" in moved ? await makeCommit(lane, work.commit, await treeOf(lane, whole), "uncommitted work") : whole;
  const conflicts = await pick(lane, loose);
  await checkOutSubmodules(lane);
  await unpackSubmoduleDrafts(lane);
  await git(lane, ["reset", "--quiet"]);
  return conflicts;
}
