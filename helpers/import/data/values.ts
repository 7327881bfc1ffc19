import { isRecord } from "../../prd/foreign.ts";
import { MAX_DEPTH } from "../limits.ts";
import { fieldNamed } from "../words/fields.ts";

/** A row of a table or an object of a document. A name may repeat, as in Jira's exports. */
export type Row = [name: string, value: unknown][];

const WRAPPERS = new Set(["fields", "attributes", "properties", "node", "content"]);

/** An object's entries, with those that an API wraps, such as Jira's `fields`, lifted out. */
export function rowOf(object: Record<string, unknown>): Row {
  return Object.entries(object).flatMap(
    ([name, value]): Row => (WRAPPERS.has(name) && isRecord(value) ? Object.entries(value) : [[name, value]]),
  );
}

/** The texts in a value. An object gives its own text where it has one, and else reads as `name: value` lines. */
export function textsOf(value: unknown, levels: number = MAX_DEPTH): string[] {
  if (value === null || value === undefined || levels < 0) return [];
  if (Array.isArray(value)) return value.flatMap((inner) => textsOf(inner, levels - 1));
  if (!isRecord(value)) return String(value).trim() === "" ? [] : [String(value)];
  const entries = Object.entries(value);
  const own = entries.filter(([name]) => isOwnText(name)).flatMap(([, inner]) => textsOf(inner, levels - 1));
  if (own.length > 0) return [[...new Set(own)].join(": ")];
  const lines = entries
    .filter(([name]) => !["id", "done", "status", "commands"].includes(fieldNamed(name)?.meaning ?? ""))
    .map(([name, inner]) => [name, textsOf(inner, levels - 1).join(", ")])
    .filter(([, text]) => text !== "")
    .map((pair) => pair.join(": "));
  return lines.length > 0 ? [lines.join(", ")] : [];
}

function isOwnText(name: string): boolean {
  const field = fieldNamed(name)?.meaning;
  return field === "title" || field === "description" || /^(?:criterion|value|label)$/i.test(name);
}

/** The commands in a value: strings, `{ lint: "…" }`, or `{ name: "Lint", command: "…" }`. */
export function commandsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(commandsOf);
  if (!isRecord(value)) return typeof value === "string" && !/^(?:true|false|\d*)$/.test(value) ? [value] : [];
  const named = namedCommands(value);
  return named.length > 0 ? named : Object.values(value).flatMap(commandsOf);
}

export function namedCommands(object: Record<string, unknown>): string[] {
  return Object.entries(object)
    .filter(([name]) => /^(?:command|cmd|run)$/i.test(name) || fieldNamed(name)?.meaning === "commands")
    .flatMap(([, value]) => commandsOf(value));
}
