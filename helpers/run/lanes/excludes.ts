// Files that git overlooks in one lane alone. The repo's own list of those is shared with the user's checkout.

import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Repo } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import { tryGit } from "../../git/client.ts";

function excludesFile({ stateFolder }: Repo): string {
  return join(stateFolder, "exclude");
}

/** A pattern, as in .gitignore, for this one path. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
}

/** Has every git that is started in the lane read the lane's list, if it has one. */
export function useExcludes(lane: Repo): void {
  const setting = `'core.excludesFile=${excludesFile(lane).replaceAll("'", "'\\''")}'`;
  const { GIT_CONFIG_PARAMETERS: given = "" } = lane.env;
  if (existsSync(excludesFile(lane)) && !given.includes(setting))
    lane.env.GIT_CONFIG_PARAMETERS = `${given} ${setting}`.trim();
}

/** The list takes the place of the user's personal one, so it starts with that. */
export async function setExcludes(lane: Repo, home: Repo, patterns: string[]): Promise<void> {
  if (!patterns.length && !existsSync(excludesFile(lane))) return;
  const usual = join(home.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const personal = readText((await tryGit(home, ["config", "--path", "core.excludesFile"])).out || usual);
  writeFileSync(excludesFile(lane), [personal, ...patterns, ""].join("\n"));
  useExcludes(lane);
}
