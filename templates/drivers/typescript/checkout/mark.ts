// `mark`: the one way that an agent, or a person, need change a story's status.
import fs from "node:fs";
import { at, type WorkTree } from "../../../../helpers/core/context.ts";
import { StateFile } from "../../../../helpers/core/driver-state.ts";
import { readText } from "../../../../helpers/core/files.ts";
import { livenessOfOwner, parseLock } from "../../../../helpers/core/lock.ts";
import { LOCK } from "../../../../helpers/core/paths.ts";
import { isStatus } from "../../../../helpers/core/prd.ts";
import type { ProgressTerminal } from "../../../../helpers/core/terminal.ts";
import { STATUSES } from "../../../../helpers/core/types.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { Backlog } from "../core/backlog.ts";
import { openRepo } from "../core/git.ts";
import { SELF } from "./self.ts";

/** The story of the running iteration. A wrapper may keep the variable from the agent, so the state is asked too. */
function storyInHand(workTree: WorkTree): string | undefined {
  if (workTree.env.RALPH_STORY_ID) return workTree.env.RALPH_STORY_ID;
  const { stateFolder } = openRepo(workTree);
  const lockFile = [at(workTree, LOCK), `${stateFolder}/lock`].find((file) => fs.existsSync(file));
  const owner = lockFile && parseLock(readText(lockFile));
  const { open, story } = new StateFile(stateFolder).load();
  if (owner && open?.attempt && open.run === owner.run && livenessOfOwner(lockFile, owner) !== "dead") return story?.id;
  if (lockFile !== at(workTree, LOCK)) return undefined;
  refuse("A loop is running here, or one has crashed.", `Stop it first. After a crash, run it again: ${SELF}`);
}

function grantFreshAttempts(workTree: WorkTree, branch: string, id: string): void {
  const state = new StateFile(openRepo(workTree).stateFolder);
  if (!state.load().open) state.useBranch(branch);
  const { story } = state.current;
  if (story?.id === id) state.save({ story: { ...story, attempts: 0, feedback: undefined } });
}

export function mark(workTree: WorkTree, terminal: ProgressTerminal, id: string, status: string, note?: string): void {
  if (!isStatus(status)) refuse(`"${status}" is not a status.`, `Use one of: ${STATUSES.join(", ")}`);
  const own = storyInHand(workTree);
  if (own && own !== id) refuse(`A loop is running on ${own}, so ${id} cannot be marked.`, `Mark only ${own}.`);
  const backlog = new Backlog(workTree.root);
  const { userStories, branchName } = backlog.load();
  const busy = userStories.find((story) => story.status === "in_progress");
  if (busy && busy.id !== id && status === "in_progress") {
    refuse(`${busy.id} is already in progress.`, `Mark ${busy.id} todo first.`);
  }
  backlog.setStatus(id, status, note);
  if (!own && status === "todo") grantFreshAttempts(workTree, branchName, id);
  const isClaim = own && status === "passed";
  terminal.print(isClaim ? `${id} is handed in. The loop checks it once you exit.` : `${id} is now ${status}.`);
  if (!own && status === "blocked" && busy?.id === id)
    terminal.print("The next run takes its work off the branch, and parks it.");
}
