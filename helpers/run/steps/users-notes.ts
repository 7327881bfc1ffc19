// A story's notes hold the user's words, the builders' and the loop's. The history of prd.json tells them apart.

import { isLoopsNote } from "../../backlog/notes.ts";
import type { Story } from "../../backlog/types.ts";
import { splitNul } from "../../core/git-output.ts";
import { PRD } from "../../core/paths.ts";
import { rangeOfBacklog } from "../../git/backlog-history.ts";
import type { GitPlace } from "../../git/client.ts";
import { git } from "../../git/client.ts";
import { COMMITTER, isAgentsCommitter } from "../../proof/agents-commits.ts";
import { storyAtEach } from "../../proof/passed-story.ts";

/** The commits in which an agent's note reaches the branch: a driver's agent's own, and those that end a story. */
async function commitsOfAgents(place: GitPlace, id: string, tip: string): Promise<string[]> {
  const format = `--format=%H%n${COMMITTER}%n%s%n%(trailers:key=Ralph-Story,valueonly)`;
  const range = await rangeOfBacklog(place, tip);
  const log = await git(place, ["log", "-z", "--no-show-signature", format, ...range, "--", PRD]);
  const endsStory = new RegExp(String.raw`^chore\(ralph\): (record )?${id} (as )?(blocked|passed)`);
  return splitNul(log).flatMap((entry) => {
    const [commit = "", committer = "", subject = "", landed] = entry.split("\n");
    const isForAnotherStory = /US-\d/.test(subject) && !subject.includes(id);
    const isAgents = isAgentsCommitter(committer) && !isForAnotherStory;
    return isAgents || endsStory.test(subject) || landed === id ? [commit] : [];
  });
}

/** The lines of the story's notes that the user wrote, by a command, by hand or in an imported plan. */
export async function usersNotes(place: GitPlace, { id, notes }: Story, tip: string): Promise<string> {
  if (!notes?.trim()) return "";
  const commits = await commitsOfAgents(place, id, tip);
  const versions = await storyAtEach(
    place,
    id,
    commits.flatMap((commit) => [commit, `${commit}^`]),
  );
  const linesAt = (revision: string): string[] => versions.get(revision)?.notes?.split("\n") ?? [];
  const byAgents = commits.flatMap((commit) => linesAt(commit).filter((line) => !linesAt(`${commit}^`).includes(line)));
  return notes
    .split("\n")
    .filter((line) => !byAgents.includes(line) && !isLoopsNote(line))
    .join("\n")
    .trim();
}
