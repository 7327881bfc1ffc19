// A story's work between attempts, and the names of the refs that keep it. This is pure.

/** Commits on top of a tip that the branch once had. They change no control file. */
export interface Work {
  base: string;
  /** What the agent committed, as one commit with its message and author. It is `base` if that was nothing. */
  commit: string;
  /** Set if the agent left something uncommitted: all of its work, as another commit on `base`. */
  draft?: string;
  /** What it changes, as the journal lists it. */
  files?: string[];
  /** Files that were given to the agent with conflict markers in them, and may still have them. */
  conflicted?: string[];
  /** The agent changed nothing, and said that the story is done already. */
  isAlreadyDone?: true;
}

/** Where the work is kept once no run will go on with it. `git cherry-pick` brings it back. Nothing if there is none. */
export function parkingOf(id: string, { base, commit, draft }: Work): { ref: string; commit: string } | undefined {
  const whole = draft ?? commit;
  return whole === base ? undefined : { ref: `refs/ralph/parked/${id}-${whole.slice(0, 7)}`, commit: whole };
}

/** Where `--no-land` leaves a story's commit. Every loop of a repo shares these names, so no run relies on one. */
export function provenRef(id: string): string {
  return `refs/ralph/proven/${id}`;
}

/** A branch's name as one part of a path. */
export function branchKey(branch: string): string {
  return branch.replaceAll("/", "%");
}

export function workRef(branch: string, id: string): string {
  return `refs/ralph/work/${branchKey(branch)}/${id}`;
}

/** These keep a stage's other commits from `git gc`. */
export const KEEP_REFS = "refs/ralph/keep";

export interface ParkedWork {
  ref: string;
  work: Work;
}

/** Under --push, the remote keeps here the work of the stories that have not landed. */
export function backupPrefix(branch: string): string {
  return `refs/ralph/backup/${branchKey(branch)}/`;
}

/** Beside a parked ref, this one holds the part that the agent committed. Only that may be pushed. */
export function committedRef(parkedRef: string): string {
  return parkedRef.replace("refs/ralph/parked/", `${KEEP_REFS}/parked/`);
}
