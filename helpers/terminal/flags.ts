// What the bin and the generators both add to commander's reading of a command line.
import type { Command } from "commander";
import { UserError } from "../core/user-error.ts";

/** `-5` is a plain word, and so is `--AMEND`, as it is for meta-ralph. Any other slip of case is an unknown flag. */
export function looksLikeFlag(word: string): boolean {
  return /^--amend$/i.test(word) ? word === "--amend" : /^--?[a-z][\w-]*(?:=|$)/i.test(word);
}

export function asksForHelp(argv: readonly string[]): boolean {
  return argv.some((word) => /^(?:--help|-[fy]*h[fy]*)$/.test(word));
}

/** Commander would take the next flag for the value, so `--story --dry-run` would write a story. */
export function refuseMissingValues({ options }: Command, argv: readonly string[]): void {
  for (const [index, word] of argv.entries()) {
    const option = options.find(({ long, required }) => required && long === word);
    const next = argv[index + 1];
    if (!option || (next !== undefined && !looksLikeFlag(next))) continue;
    const remedy = next === undefined ? "" : ` If "${next}" is meant as one, write ${word}=${next}.`;
    throw new UserError(`${word} needs a value: ${option.flags.replace(/[<>]/g, "")}.${remedy}`);
  }
}
