// Sets a draft's fields from text, whichever format the text came in.
import type { Status } from "../prd/types.ts";
import type { Draft, Remark } from "./draft.ts";
import { isId } from "./label.ts";
import { oneLine, wordCount } from "./strings.ts";
import { type Field, fieldNamed } from "./words/fields.ts";
import { flagOf, meansNone, rankOf, statusOf } from "./words/values.ts";

export const LIST_MARKER = /^\s{0,80}(?:(?:[-*+•◦‣–]|\d{1,9}[.)])\s+|[•・]|\d{1,3}(?:、|: ))/;
const MOST_IN_A_RANGE = 50;

/** Applies one value. A field with several values gets one call for each. */
export function setField(draft: Draft, field: Field, name: string, value: string, remarks: Remark[]): void {
  const text = value.trim();
  if (text === "") return;
  switch (field) {
    case "id":
      draft.aliases.push(oneLine(text));
      // A key such as `WEB-4` is what people know a story by.
      draft.id = draft.aliases.slice(0, 5).find((id) => /^\p{Lu}+-\d+$/u.test(id)) ?? draft.aliases[0];
      return;
    case "title":
      draft.title ||= text;
      return;
    case "description":
      draft.description.push(text);
      return;
    case "criteria":
    case "steps":
      draft.criteria.push(text);
      return;
    case "status":
    case "done":
    case "started":
    case "skip":
      setState(draft, field, name, text, remarks);
      return;
    case "reason":
    case "notes":
      draft.notes.push(text);
      return;
    case "priority":
      draft.rank ??= rankOf(text);
      if (draft.rank === undefined && !meansNone(text)) remarks.push(["Priorities not understood", text]);
      return;
    case "dependsOn":
      if (!meansNone(text)) draft.dependsOn.push(text);
      return;
    case "commands":
      draft.commands.push(text);
      return;
    case "model":
    case "milestone":
      draft[field] ??= oneLine(text);
      return;
    case "timeoutSeconds":
      if (Number(text) > 0 && Number.isFinite(Number(text))) draft.timeoutSeconds = Number(text);
      else remarks.push(["Time limits not understood", text]);
  }
}

const FLAGGED = { done: "passed", started: "in_progress", skip: "blocked" } as const;
const FIRMNESS: readonly (Status | undefined)[] = [undefined, "todo", "in_progress", "passed", "blocked"];

function setState(
  draft: Draft,
  field: "status" | keyof typeof FLAGGED,
  name: string,
  text: string,
  remarks: Remark[],
): void {
  const flag = flagOf(text);
  let status = flag === false ? "todo" : statusOf(text);
  if (flag) status = field === "status" ? "passed" : FLAGGED[field];
  // A flag's column may hold the date on which it was set, or the reason for it.
  else if (field === "done" && /^\d{1,4}[-/.]\d{1,2}[-/.]\d/.test(text)) status = "passed";
  else if (field === "skip" && flag === undefined) status = meansNone(text) ? "todo" : "blocked";
  if (!status && !meansNone(text)) remarks.push(["States not understood, so taken as not done", text]);
  if (status === "blocked") draft.notes.push(`Marked "${name}: ${text}" in the source.`);
  if (FIRMNESS.indexOf(status) > FIRMNESS.indexOf(draft.status)) draft.status = status;
}

/** The items of a list that was typed into one cell or string. */
export function splitList(text: string): string[] {
  const lines = text.split(/\n|<br ?\/?>/i).filter((line) => line.trim() !== "");
  if (lines.length === 1) {
    const numbered = text.trim().split(/ (?=\d{1,2}[.)] )/);
    if (numbered.length > 1 && numbered.every((part, at) => Number.parseInt(part, 10) === at + 1))
      return numbered.map(withoutMarker);
    const parts = text.split(/[;；•]| \| /).filter((part) => part.trim() !== "");
    // A semicolon in code is no separator.
    if (!/[`"{]/.test(text) && parts.every((part) => wordCount(part) > 0)) return parts.map(withoutMarker);
  }
  const marked = LIST_MARKER.test(lines[0] ?? "");
  const items: string[] = [];
  for (const line of lines) {
    if (marked && !LIST_MARKER.test(line)) items[items.length - 1] += ` ${line.trim()}`;
    else items.push(withoutMarker(line));
  }
  return items;
}

function withoutMarker(line: string): string {
  return line
    .trim()
    .replace(LIST_MARKER, "")
    .replace(/^\[[ xX]\] /, "");
}

/** The stories that a dependency field names: `T-1, T-2`, `#3 and #4`, `T1–T4`, `Tasks 1-3`, `US-2 (login)` or a title. */
export function splitReferences(text: string): string[] {
  const pieces = oneLine(text.replaceAll("\n", ","))
    .replace(/\([^()]{0,200}\)|[`*[\]"]/g, "")
    .split(/[,;，、&+]| and /);
  return [...new Set(pieces)]
    .map((piece) => piece.trim().replace(/\.$/, ""))
    .filter((piece) => !meansNone(piece))
    .flatMap((piece) => {
      const ids = piece.split(/[ :/]/).filter(isId);
      return rangeOf(piece) ?? (isId(piece) && ids.length < 2 ? [piece] : ids.length > 0 ? ids : [piece]);
    });
}

/** What sentences such as `Blocked by #12.` name. They must say nothing else, and `Needs 2` is too little to go by. */
export function statedReferences(text: string): string[] {
  if (!/\d/.test(text)) return [];
  return text.split(/\n|\. /).flatMap((sentence) => {
    const [, name = "", ids = ""] = /^[-* ]{0,4}(\p{L}{2,12} \p{L}{2,4})[:*]{0,3} (.{1,200})$/u.exec(sentence) ?? [];
    const isOnlyIds = (): boolean => ids.split(/, | and /).every((id) => isId(id.replace(/\.$/, "")));
    return name && fieldNamed(name)?.meaning === "dependsOn" && isOnlyIds() ? [ids] : [];
  });
}

function rangeOf(text: string): string[] | undefined {
  const range =
    /^(\D{0,12})(\d{1,6})(?: ?(?:–|\.\.) ?\1?|(?<=\D\d+) ?- ?\1|(?<=s \d+)-| (?:to|through) \1)(\d{1,6})$/.exec(text);
  const [from, to] = [Number(range?.[2]), Number(range?.[3])];
  if (!range || to <= from || to - from > MOST_IN_A_RANGE) return undefined;
  return Array.from({ length: to - from + 1 }, (_, step) => `${range[1]}${from + step}`);
}
