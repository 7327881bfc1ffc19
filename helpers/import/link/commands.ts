import type { FileReading, Remark } from "../draft.ts";
import { isSentence } from "../story/commands.ts";
import type { FoundCommands } from "../types.ts";
import type { Entry } from "./entries.ts";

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
