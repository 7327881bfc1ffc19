import { parseAgentCommand } from "../agents/command-line.ts";
import { isBranchName } from "../backlog/branch-name.ts";
import type { Validator } from "../terminal/terminal.ts";

// A flag and its question share one rule. Each fault completes a sentence about the value.

export const notEmpty: Validator = (text) => (text.trim() === "" ? "must not be empty" : undefined);

export const oneLine: Validator = (text) => (/[\r\n\u2028\u2029]/.test(text) ? "must be one line" : notEmpty(text));

export const branchName: Validator = (text) =>
  isBranchName(text) ? undefined : "is not a branch name that git accepts. Try one like ralph/my-feature";

export const agentCommand: Validator = (text) => {
  const parsed = parseAgentCommand(text);
  return "fault" in parsed ? parsed.fault : undefined;
};

export const storyIds: Validator = (text) =>
  /^(?:US-?)?\d+(?:[\s,]+(?:US-?)?\d+)*$/i.test(text) ? undefined : "must be a story's id, such as 3 or US-003";

export const wholeNumber: Validator = (text) =>
  /^\d+(?:_\d+)*$/.test(text) && Number.isSafeInteger(numberIn(text)) && numberIn(text) >= 1
    ? undefined
    : "must be a whole number, 1 or more";

export const amount: Validator = (text) =>
  /^\d{0,15}\.?\d{1,6}$/.test(text) && numberIn(text) > 0 ? undefined : "must be an amount above 0, such as 12.50";

export function numberIn(text: string): number {
  return Number(text.replaceAll("_", ""));
}
