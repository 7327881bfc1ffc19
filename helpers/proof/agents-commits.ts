// Telling the commits that an agent made by itself, under a driver, from the user's and the run's.

/** As a format of `git log`. */
export const COMMITTER = "%cn %ci";

/** A driver gives its agent a time zone that no place has. An earlier one put the story into the committer's name. */
export function isAgentsCommitter(committer: string): boolean {
  return /\(ralph US-\d+\) | \+0001$/.test(committer);
}
