// `mark`: the one way that an agent, or a person, need change a story's status.
import fs from "node:fs";
import { refuse } from "./ending.ts";
import { locateState } from "./git.ts";
import { LOCK, SELF } from "./paths.ts";
import { loadPrd, STATUSES, setStatus } from "./prd.ts";
import { loadState, run, saveState, useStateOf } from "./state.ts";
import { say } from "./terminal.ts";

export function mark(id: string, status: string, note?: string): void {
  const own = process.env.RALPH_STORY_ID;
  if (!STATUSES.includes(status)) refuse(`"${status}" is not a status.`, `Use one of: ${STATUSES.join(", ")}`);
  if (own && own !== id) refuse(`This iteration is for ${own}, so ${id} cannot be marked.`, `Mark only ${own}.`);
  if (!own && fs.existsSync(LOCK)) {
    refuse("A loop is running here, or one has crashed.", `Stop it first. After a crash, run it again: ${SELF}`);
  }
  const busy = loadPrd().userStories.find((story) => story.status === "in_progress" && story.id !== id);
  if (busy && status === "in_progress") refuse(`${busy.id} is already in progress.`, `Mark ${busy.id} todo first.`);
  setStatus(id, status, note);
  if (!own && status === "todo") {
    locateState();
    loadState();
    if (!run.state.open) useStateOf(loadPrd().branchName);
    const { story } = run.state;
    if (story?.id === id && run.branch) saveState({ story: { ...story, attempts: 0, feedback: undefined } });
  }
  say(`${id} is now ${status}.`);
}
