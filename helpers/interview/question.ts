// A question is one row of data. Its flag, help, check, menu entry and place in the repeat command all derive from it.
import type { Validator } from "../terminal/terminal.ts";
import { listOf } from "../text/wording.ts";

export type Value = string | number | boolean | string[];

export interface Flag {
  /** In commander's notation, as in `--branch <NAME>`. The flag of a list repeats. */
  flag: string;
  help: string;
  type: "text" | "number" | "list" | "switch";
  choices?: readonly string[];
  /** Checks the value as it is typed, or each item of a list. */
  validate?: Validator;
  /** A flag that turns a switch off, or gives an empty list. */
  negation?: { flag: string; help: string };
}

/** `Answers` are those so far, and `Facts` is whatever else a default depends on. */
export interface Question<Answers, Facts = undefined, Answer = Value> extends Flag {
  /** Its name in the draft and in the edit menu. */
  label: string;
  message: string | ((answers: Answers) => string);
  /** What Enter and --yes take. */
  default?(answers: Answers, facts: Facts): Answer | undefined;
  /** It may go unanswered, so only the edit menu asks it. */
  optional?: boolean;
  /** It applies only to these answers. */
  when?(answers: Answers): boolean;
  describeChoice?(choice: string, facts: Facts): string;
  /** What one item of a list is called. A list may be empty only if it is optional or has a negation. */
  item?: string;
  /** Said as soon as it is answered. */
  warnings?(answers: Answers, facts: Facts): string[];
}

/** A table's rows, each with its name. */
export function rowsOf<Name extends string, Row>(table: Partial<Record<Name, Row>>): [Name, Row][] {
  return Object.entries(table) as [Name, Row][];
}

/** `--branch` for `--branch <NAME>`, and `--yes` for `-y, --yes`. */
export function longFlag({ flag }: Pick<Flag, "flag">): string {
  return /--\S+/.exec(flag)?.[0] ?? flag;
}

/** Why this text will not do as the value, as the end of a sentence about it. */
export function faultIn({ choices, validate }: Flag, text: string): string | undefined {
  return choices && !choices.includes(text) ? `must be ${listOf(choices, "or")}` : validate?.(text);
}

export function showValue(value: Value | undefined, separator = "; "): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  return value === undefined ? "not set" : [value].flat().join(separator) || "none";
}
