// What the commands write into a story's notes. Every brief quotes those, so each line says whose words it holds.
import type { Story } from "./types.ts";

const STARTED_OVER = "The user had this story started over, so do not use the work that is named above.";

export const NOTES = {
  hint: (text: string) => `A hint from the user: ${text}`,
  answer: (text: string) => `The user's answer, which overrides the notes above: ${text}`,
  skipped: (reason?: string) => (reason ? `Skipped by the user: ${reason}` : "Skipped by the user."),
  parked: (ref: string) => `Its work is parked at ${ref}`,
  startedOver: STARTED_OVER,
  changedAfterPass: "What it asks changed after it had passed. Its earlier work is already here.",
  foundWrong: (text: string) =>
    `It had passed, and its work is already here. The user found this wrong with it: ${text}`,
  reopened: "The user has opened this story again.",
  // `run` lays the work out itself. A driver leaves that to its agent.
  resumed: (ref: string) =>
    `The user has opened this story again. Unless its earlier work is already here, start with: git cherry-pick --no-commit ${ref}`,
};

/** A line that says what happened to the story, and not what it should do. */
export function isLoopsNote(line: string): boolean {
  const starts = [NOTES.parked(""), NOTES.startedOver, NOTES.reopened, NOTES.changedAfterPass, "Skipped by the user"];
  return starts.some((start) => line.startsWith(start));
}

/** The old notes stay. By them a run tells a story that was opened on purpose from one in a stale editor buffer. */
export function withNotes(story: Story, ...lines: (string | false | undefined)[]): Story {
  const notes = [story.notes, ...lines].filter(Boolean).join("\n");
  return notes ? { ...story, notes } : story;
}

/** The parked refs that the notes name since the story last started over, oldest first. */
export function refsInNotes({ id, notes = "" }: Story): string[] {
  const latest = notes.split(STARTED_OVER).at(-1) ?? "";
  return latest.match(new RegExp(`refs/ralph/parked/${id}-[0-9a-f]+`, "g")) ?? [];
}

function linesStarting({ notes = "" }: Story, start: string): number {
  return notes.split("\n").filter((line) => line.startsWith(start)).length;
}

/** What the user has told the story's agent. */
export function hintsIn({ notes = "" }: Story): string[] {
  const starts = [NOTES.hint(""), NOTES.answer(""), NOTES.foundWrong("")];
  return notes.split("\n").flatMap((line) => {
    const start = starts.find((one) => line.startsWith(one));
    return start ? NOTES.hint(line.slice(start.length)) : [];
  });
}

export function wasFoundWrong(story: Story): boolean {
  return linesStarting(story, NOTES.foundWrong("")) > 0;
}

/** How often it has been opened on purpose after a pass. */
export function reopenings(story: Story): number {
  return linesStarting(story, NOTES.foundWrong("")) + linesStarting(story, NOTES.changedAfterPass);
}
