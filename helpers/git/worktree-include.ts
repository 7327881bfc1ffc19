// Ignored files that a lane needs from the user's checkout, such as .env.

import { existsSync, readdirSync } from "node:fs";
import { at } from "../core/context.ts";
import { splitNul } from "../core/git-output.ts";
import { ignoredPaths } from "./checkout.ts";
import type { GitPlace } from "./client.ts";
import { git, tryGit } from "./client.ts";

export const INCLUDE_FILE = ".worktreeinclude";

/** The files that .worktreeinclude lists, in the syntax of .gitignore, and that git ignores. */
export async function includedFiles(home: GitPlace): Promise<string[]> {
  if (!existsSync(at(home, INCLUDE_FILE))) return [];
  const query = ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_FILE}`];
  const listed = splitNul(await git(home, query));
  return listed.length ? ignoredPaths(home, listed) : [];
}

/** Says so if the checkout has settings that git ignores and no lane will get. */
export async function unlistedEnvWarning(home: GitPlace): Promise<string | undefined> {
  if (!readdirSync(home.root).some((name) => name.startsWith(".env"))) return undefined;
  const query = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(glob).env", ":(glob).env.*"];
  const included = await includedFiles(home);
  const unlisted = splitNul((await tryGit(home, query)).out).filter((file) => !included.includes(file));
  if (!unlisted.length) return undefined;
  const cause = `git ignores ${unlisted.join(", ")}, so the lanes of plop-ralph run will lack it.`;
  return `${cause} If the checks or the agent need it, add its name to ${INCLUDE_FILE}.`;
}
