// `mark`: the one way that an agent, or a person, need change a story's status.
import fs from "node:fs";
import { Backlog } from "../core/backlog.ts";
import { at, type WorkTree } from "../core/context.ts";
import { readText } from "../core/files.ts";
import { openRepo } from "../core/git.ts";
import { livenessOfOwner, parseLock } from "../core/lock.ts";
import { LOCK } from "../core/paths.ts";
import { isStatus } from "../core/prd.ts";
import { refuse } from "../core/refusal.ts";
import type { Terminal } from "../core/terminal.ts";
import { STATUSES } from "../core/types.ts";
import { SELF } from "./self.ts";
import { StateFile } from "./state.ts";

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

export function mark(workTree: WorkTree, terminal: Terminal, id: string, status: string, note?: string): void {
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
  terminal.say(`${id} is now ${status}.`);
  if (!own && status === "blocked" && busy?.id === id)
    terminal.say("The next run takes its work off the branch, and parks it.");
}
