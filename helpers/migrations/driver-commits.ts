import type { State } from "../core/driver-state.ts";
import { splitLines } from "../core/git-output.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";

/** The commits of a driver's story, newest first. The first release did not list them: all since its floor were. */
export async function commitsOfDriversStory(place: GitPlace, { story, left }: State): Promise<string[]> {
  if (!story || story.commits) return story?.commits ?? [];
  const range = `${story.floor ?? story.base}..${left?.head ?? story.base}`;
  return splitLines((await tryGit(place, ["rev-list", "--first-parent", "--no-merges", range, "--"])).out);
}
