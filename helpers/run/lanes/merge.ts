// Moving a story's work to a newer tip, in a lane.

import { writeFileSync } from "node:fs";
import { splitNul } from "../../core/git-output.ts";
import { refuse } from "../../core/user-error.ts";
import { MEMORY_FILES } from "../../core/work.ts";
import { git, tryGit } from "../../git/client.ts";
import { authorshipOf, commitAs, makeCommit } from "../../git/commits.ts";
import { treeOf } from "../../git/trees.ts";
import type { Work } from "../work.ts";
import type { Lane } from "./index.ts";
import { checkOut, refuseFailedSetup, setUp } from "./setup.ts";

/** Applies a commit to the lane's files and index, and gives the files that conflict. */
async function pick(lane: Lane, commit: string): Promise<string[]> {
  // Lines that several agents add to a memory file are all kept.
  const attributes = `${lane.stateFolder}/attributes`;
  writeFileSync(attributes, MEMORY_FILES.map((name) => `${name} merge=union\n`).join(""));
  const settings = ["-c", `core.attributesFile=${attributes}`, "-c", "rerere.enabled=false"];
  const { ok, error } = await tryGit(lane, [...settings, "cherry-pick", "--no-commit", commit]);
  if (ok) return [];
  const conflicts = await unmergedFiles(lane);
  return conflicts.length ? conflicts : refuse(`git cherry-pick failed: ${error}`);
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
  return { commit: await commitAs(lane, tip, await git(lane, ["write-tree"]), await authorshipOf(lane, work.commit)) };
}

/** Makes the lane hold the tip and the story's earlier work. Gives the files in which those two conflict. */
export async function layOutWork(lane: Lane, tip: string, work: Work | undefined): Promise<string[]> {
  const moved = work ? await moveOnto(lane, work, tip) : { commit: tip };
  const start = "commit" in moved ? moved.commit : tip;
  await checkOut(lane, start);
  const failed = await setUp(lane);
  // If the story's own work broke the set-up, the agent is the one to fix it.
  if (failed && start === tip && !lane.interruption.aborted) refuseFailedSetup(failed, lane.log);
  if (!work || ("commit" in moved && !work.draft)) return [];

  // What was uncommitted stays so, and so does all of it if it conflicts.
  const whole = work.draft ?? work.commit;
  const loose =
    "commit" in moved ? await makeCommit(lane, work.commit, await treeOf(lane, whole), "uncommitted work") : whole;
  const conflicts = await pick(lane, loose);
  await git(lane, ["reset", "--quiet"]);
  return conflicts;
}
