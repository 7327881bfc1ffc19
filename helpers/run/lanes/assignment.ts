// A build lane says whose work it holds, from the start of an agent until that work has been collected.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at } from "../../core/context.ts";
import { parseJson, readText, remove } from "../../core/files.ts";
import { PRD } from "../../core/paths.ts";
import { git, tryGit } from "../../git/client.ts";
import { resolveCommit, updateRefs } from "../../git/refs.ts";
import type { StoryState } from "../story.ts";
import { parkingOf } from "../work.ts";
import type { Assignment, Collection } from "./collect.ts";
import { collect } from "./collect.ts";
import { lanesIn } from "./folder.ts";
import { setIgnoredFilesAside } from "./ignored-files.ts";
import type { Lane } from "./index.ts";
import { resetRefs, restoreRepository } from "./repository.ts";

export function assignmentFile(laneRoot: string): string {
  return join(laneRoot, ".git", "ralph", "assignment.json");
}

export function assign(lane: Lane, assignment: Assignment): void {
  writeFileSync(assignmentFile(lane.root), JSON.stringify(assignment));
}

export function assignmentIn(laneRoot: string): Assignment | undefined {
  return parseJson<Assignment>(readText(assignmentFile(laneRoot)));
}

export function endAssignment(lane: Lane): void {
  remove(assignmentFile(lane.root));
}

/**
 * Collects from a lane in whatever state. `head` is the last of the agent's commits that the user's repository has.
 * Gives nothing if the lane was wiped, and held no commit.
 */
export async function repairAndCollect(
  lane: Lane,
  assignment: Assignment,
  head?: string,
): Promise<Collection | undefined> {
  restoreRepository(lane);
  const wasWiped = !existsSync(at(lane, PRD));
  const hasHistory = existsSync(assignmentFile(lane.root)) || (await resolveCommit(lane, "HEAD"));
  if (wasWiped && !hasHistory && !head) return undefined;
  if (!hasHistory) {
    await resetRefs(lane, head ?? assignment.tip, lane.branch);
    await git(lane, ["reset", "--quiet"]);
  }
  // No story deletes the backlog, so what is missing beside it is no story's doing either.
  if (wasWiped) await tryGit(lane, ["checkout-index", "--all", "--quiet"]);
  return collect(lane, assignment);
}

/** For work that no stage knows of, as when a story's file was damaged or deleted. */
export async function parkAbandonedWork(lane: Lane): Promise<void> {
  const assignment = assignmentIn(lane.root);
  const found = assignment && (await repairAndCollect(lane, assignment));
  if (assignment && found) {
    const { id } = assignment.story;
    const parked = parkingOf(id, found.work);
    await setIgnoredFilesAside(lane, id, found.ignored);
    if (parked) await updateRefs(lane.home, [[parked.ref, parked.commit]]);
    if (parked) lane.terminal.warn(`A lane held work of ${id} that nothing had saved. It is parked at ${parked.ref}`);
  }
  endAssignment(lane);
}

/** The stage of a story whose work a lane still holds. */
export function stateInLanes(lanesFolder: string, id: string): StoryState | undefined {
  const folder = lanesIn(lanesFolder).find((lane) => assignmentIn(lane)?.story.id === id);
  const assignment = folder && assignmentIn(folder);
  if (!assignment) return undefined;
  return { story: assignment.story, past: assignment.past, stage: { name: "building", tip: assignment.tip, folder } };
}
