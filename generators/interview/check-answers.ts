// A program's answers get the same checks as flags, and those of type that a command line does not need.

import { isRecord } from "../../helpers/backlog/foreign.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { type Flag, faultIn, longFlag } from "../../helpers/interview/question.ts";
import { STORY_QUESTIONS } from "../../helpers/interview/stories.ts";
import { misspellingOf } from "../../helpers/text/nearest.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS, type FlagName } from "../flags.ts";

const isText = (value: unknown): boolean => typeof value === "string";
const TYPES: Record<Flag["type"], { name: string; holds(value: unknown): boolean }> = {
  text: { name: "text", holds: isText },
  number: { name: "a number", holds: (value) => typeof value === "number" },
  switch: { name: "true or false", holds: (value) => typeof value === "boolean" },
  list: { name: "a list of text", holds: (value) => Array.isArray(value) && value.every(isText) },
};

export function refuseBadAnswers({ stories = [], from, loop, ...settings }: RalphAnswers): void {
  refuseBadFields({ ...settings, from: isText(from) ? [from] : from }, FLAGS, "", { stories: "story" });
  if (loop !== undefined && !isRecord(loop)) throw new UserError("The answer loop must be an object.");
  if (!Array.isArray(stories)) throw new UserError("The answer stories must be a list.");
  for (const [index, story] of stories.entries()) {
    if (story?.title === undefined) throw new UserError(`The answer stories[${index}] must be an object with a title.`);
    refuseBadFields(story, STORY_QUESTIONS, `stories[${index}].`);
  }
}

/** `others` are further answers, each with the name of its flag. Any other field is the host's, unless it is a typo. */
function refuseBadFields(
  fields: object,
  flags: Record<string, Flag>,
  path: string,
  others: Record<string, string> = {},
): void {
  const spellings = Object.entries(flags).map(([name, flag]) => [name, longFlag(flag).slice(2)] as const);
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    const flag = Object.hasOwn(flags, name) ? flags[name] : undefined;
    if (flag) {
      refuseBadAnswer(path + name, flag, value);
      continue;
    }
    const [meant] = [...spellings, ...Object.entries(others)].find((spelled) => misspellingOf(name, spelled)) ?? [];
    if (meant) throw new UserError(`There is no answer ${path}${name}. Did you mean ${meant}?`);
  }
}

function refuseBadAnswer(name: string, flag: Flag, value: unknown): void {
  const type = TYPES[flag.type];
  if (!type.holds(value)) throw new UserError(`The answer ${name} must be ${type.name}.`);
  if (flag.type !== "switch")
    for (const item of [value].flat()) refuseBadValue(`The answer ${name}`, flag, String(item));
}

export function refuseBadValue(name: string, flag: Flag, text: string): void {
  const fault = faultIn(flag, text);
  if (fault) throw new UserError(`${name} ${text && `"${text.replace(/\r?\n/g, "\\n")}" `}${fault}.`);
}

export function refuseContradictions(interviewer: Interviewer, answers: RalphAnswers): void {
  const { agent = "custom", agentCommand, force, onConflict = "overwrite", amend, rebuildMeta } = answers;
  const named = (name: FlagName): string => interviewer.nameOf(name, FLAGS[name]);
  if (amend && rebuildMeta) throw contradiction(named("amend"), named("rebuildMeta"));
  if (force && onConflict !== "overwrite") throw contradiction(named("force"), `${named("onConflict")} ${onConflict}`);
  if (agentCommand && agent !== "custom") throw contradiction(`${named("agent")} ${agent}`, named("agentCommand"));
}

export function contradiction(one: string, other: string): UserError {
  return new UserError(`${one} and ${other} contradict each other. Drop one.`);
}
