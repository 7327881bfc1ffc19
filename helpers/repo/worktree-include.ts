// Ignored files that a lane needs from the user's checkout, such as .env.
import { cpSync, existsSync, readdirSync } from "node:fs";
import { at, type WorkTree } from "#core/context.ts";
import { git, joinNul, splitNul, tryGit } from "#core/git.ts";

export const INCLUDE_FILE = ".worktreeinclude";

/** The files that .worktreeinclude lists, in the syntax of .gitignore, and that git ignores. */
export function includedFiles(home: WorkTree): string[] {
  if (!existsSync(at(home, INCLUDE_FILE))) return [];
  const listed = splitNul(git(home, ["ls-files", "-z", "--others", "--ignored", `--exclude-from=${INCLUDE_FILE}`]));
  return listed.length ? splitNul(tryGit(home, ["check-ignore", "-z", "--stdin"], joinNul(listed)).out) : [];
}

/** They are copied and never linked, so that nothing done in a lane reaches the originals. */
export function copyIncludes(home: WorkTree, lane: WorkTree): void {
  for (const file of includedFiles(home)) {
    if (existsSync(at(home, file))) cpSync(at(home, file), at(lane, file), { recursive: true, dereference: true });
  }
}

/** Says so if the checkout has settings that git ignores and no lane will get. */
export function unlistedEnvWarning(home: WorkTree): string | undefined {
  if (!readdirSync(home.root).some((name) => name.startsWith(".env"))) return undefined;
  const query = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(glob).env", ":(glob).env.*"];
  const included = includedFiles(home);
  const unlisted = splitNul(tryGit(home, query).out).filter((file) => !included.includes(file));
  if (!unlisted.length) return undefined;
  const cause = `git ignores ${unlisted.join(", ")}, so the worktrees of plop-ralph run will lack it.`;
  return `${cause} If the checks or the agent need it, add its name to ${INCLUDE_FILE}.`;
}
