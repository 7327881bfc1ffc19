// What an agent CLI takes in as it starts, and so what a builder could use to instruct its reviewer.

import { existsSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { readText } from "../core/files.ts";

const MEMORY_FILE = /(^|\/)(CLAUDE|AGENTS?|GEMINI)(\.\w+)?\.md$/;
const SETTINGS = [
  /^\.(claude|codex|gemini|cursor|continue|opencode|factory|agents|pi|amp)\//,
  /^(\.mcp\.json|opencode\.jsonc?|\.cursorrules)$/,
  /^\.github\/((copilot-)?instructions|skills\/|hooks\/)/,
];
/** `@docs/style.md` loads that file too. A full stop or a bracket after it belongs to the sentence. */
const IMPORT = /(?<!\S)@(\S*[^\s.,;:)])/g;

/** claude keeps one auto memory for all worktrees of a repo. Any runner gets this, since it may be a wrapper. */
export const WITHOUT_SHARED_MEMORY = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1" };

export function isLoadedByAgents(file: string): boolean {
  return [MEMORY_FILE, ...SETTINGS].some((pattern) => pattern.test(file));
}

/** Makes each import of a changed file a plain mention, at any depth. Gives the changed files that were imported. */
export function dropImportsOf(changed: string[], folder: string, tracked: string[]): string[] {
  const root = realpathSync(folder);
  const suspect = new Set(changed.map((file) => join(root, file)));
  const imported = new Set<string>();
  // A set's loop also visits what is added to it.
  const loaded = new Set(
    tracked
      .filter((file) => MEMORY_FILE.test(file) || file.startsWith(".claude/rules/"))
      .map((file) => join(root, file)),
  );
  for (const file of loaded) {
    if (!existsSync(file) || relative(root, realpathSync(file)).startsWith(`..${sep}`)) continue;
    const text = readText(file);
    const withoutChanged = text.replace(IMPORT, (mention, name: string) => {
      const target = resolve(dirname(file), name);
      (suspect.has(target) ? imported : loaded).add(target);
      return suspect.has(target) ? name : mention;
    });
    if (withoutChanged !== text) writeFileSync(file, withoutChanged);
  }
  return changed.filter((file) => imported.has(join(root, file)));
}
