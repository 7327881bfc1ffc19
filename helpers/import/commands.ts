import type { FileReading, Remark } from "./draft.ts";
import type { Entry } from "./entries.ts";
import type { FoundCommands } from "./types.ts";

export function foundCommands(
  readings: readonly FileReading[],
  entries: readonly Entry[],
  remarks: Remark[],
): FoundCommands {
  const usable = (found: readonly string[]): string[] =>
    [...new Set(found.map((command) => command.trim()))].filter((command) => {
      const isOneLine = !/\p{Cc}/u.test(command.replaceAll("\t", " "));
      if (!isOneLine) remarks.push(["Commands left out, as a check is one line", command]);
      else if (isSentence(command))
        remarks.push(["Checks left out, as they read as sentences and not commands", command]);
      return isOneLine && !isSentence(command) && command !== "";
    });
  const byStory = entries.map(({ story, draft }) => [story.id, usable(draft.commands)] as const);
  return {
    project: usable(readings.flatMap(({ commands = [] }) => commands)),
    byStory: Object.fromEntries(byStory.filter(([, commands]) => commands.length > 0)),
  };
}

/** `All tests pass`, but not `Rscript check.R` or `CI=1 make`. As a check, a sentence would fail every story. */
function isSentence(text: string): boolean {
  return /^(?:\p{Lu}\p{Ll}*[ ,](?!-|\S*[./]\S+$)|\p{Lo}{4})/u.test(text);
}
