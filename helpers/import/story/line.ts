// The forms that one line of a story can take: a checkbox, a field, an entry of a list.
import type { Status } from "../../backlog/types.ts";
import { wordCount } from "../strings.ts";
import { type Field, fieldOf } from "../words/fields.ts";
import { statusOf } from "../words/states.ts";

export const LIST_MARKER = /^\s{0,80}(?:(?:[-*+•◦‣–]|\d{1,9}[.)])\s+|[•・]|\d{1,3}(?:、|: ))/;

const CHECKBOX = /^(?:\[([ xX✓✔~/>!-]?)\](?![([:])\*?|([☐☑☒]))\ufe0f?\s*/u;
/** `[-]` is Kiro's mark for work in progress. */
const MARKS: readonly [RegExp, Status][] = [
  [/[xX✓✔☑☒]/u, "passed"],
  [/[~/>-]/, "in_progress"],
  [/!/, "blocked"],
];

export function takeCheckbox(line: string): { box?: Status; text: string } {
  const match = CHECKBOX.exec(line);
  if (!match) return { text: line };
  const box = MARKS.find(([mark]) => mark.test(match[1] ?? match[2] ?? ""))?.[1] ?? "todo";
  return { box, text: line.slice(match[0].length) };
}

export interface NamedValue {
  name: string;
  field?: Field;
  /** Empty when the line only introduces what follows. */
  value: string;
}

/** Reads `**Name:** value`, `**Name**: value`, `_Name: value_`, `**Name**`, `Name:`, and `Name: value` for known names. */
export function nameAndValue(line: string): NamedValue | undefined {
  const emphasised =
    /^(\*\*|__|\*|_)([^*_:：]{1,60}(?:\1 ?\([^()]{1,40}\)(?=[:：]))?)(?:[:：] ?\1|\1 ?[:：]|(?<=\))[:：]|\1$)(.*)$/s.exec(
      line,
    ) ?? /^(\*\*|\*|_)([^*_:：]{1,60})[:：](.*)\1$/s.exec(line);
  const [, , name = "", rest = ""] = emphasised ?? /^()([^:：`*\n]{1,60})[:：](?!\/\/)(.*)$/s.exec(line) ?? [];
  const value = rest.trim();
  const field = fieldOf(name);
  // `**Step 1:**` and `**AC2**` number something, and name nothing.
  if (name === "" || !(field || ((emphasised || value === "") && !/\d/.test(name)))) return undefined;
  return { name: name.replaceAll("**", "").trim(), field: fieldOfValue(name, field, value), value };
}

/** `Done: the label prints` says when a story is done, and not that it is. */
export function fieldOfValue(name: string, field: Field | undefined, value: string): Field | undefined {
  return /^done$/i.test(name) && wordCount(value) > 2 && !statusOf(value) ? "criteria" : field;
}

/** The entries of a list that was typed into one cell or string. */
export function splitList(text: string): string[] {
  const lines = text.split(/\n|<br ?\/?>/i).filter((line) => line.trim() !== "");
  const [first = ""] = lines;
  if (lines.length === 1) {
    const numbered = first.trim().split(/ (?=\d{1,2}[.)] )/);
    const isCounted = numbered.every((part, at) => Number.parseInt(part, 10) === at + 1);
    if (isCounted) return numbered.map(withoutMarker);
    // A semicolon in code is no separator.
    return (/[`"{]/.test(first) ? lines : first.split(/[;；•]| \| /)).map(withoutMarker);
  }
  const isMarked = LIST_MARKER.test(first);
  const entries: string[] = [];
  for (const line of lines) {
    if (isMarked && !LIST_MARKER.test(line)) entries[entries.length - 1] += ` ${line.trim()}`;
    else entries.push(withoutMarker(line));
  }
  return entries;
}

function withoutMarker(line: string): string {
  return takeCheckbox(line.trim().replace(LIST_MARKER, "")).text;
}
