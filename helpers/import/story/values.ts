// Turns the values of JSON or YAML into text. Whatever is not turned is named in `leftOut`.
import { isRecord } from "../../backlog/foreign.ts";
import { withoutHtml } from "../read/inline.ts";
import { wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { splitList } from "./line.ts";

export function isEmpty(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.keys(value).length === 0;
  return String(value ?? "").trim() === "";
}

/** Ids, dates and people, as opposed to anything that a builder may need. Prose is never that, whatever its name. */
export function isBookkeeping(name: string, value: unknown): boolean {
  if (typeof value === "string" && wordCount(value) > 2) return false;
  const field = fieldOf(name);
  return (
    field === "bookkeeping" ||
    field === "type" ||
    /^id[A-Z]|(?:[a-z](?:Id|At|By)|[_ ](?:id|ID|at|At|by|By))$/.test(name)
  );
}

const isOwnText = (name: string): boolean =>
  ["title", "description"].includes(fieldOf(name) ?? "") || /^(?:criterion|value)$/i.test(name);

/** The short text that a value goes by, such as the name in `status: { name: "Done", id: 3 }`. */
export function nameOfValue(value: unknown): string {
  if (Array.isArray(value)) return value.map(nameOfValue).filter(Boolean).join(", ");
  if (!isRecord(value)) return String(value ?? "").trim();
  return nameOfValue(value.name ?? value.title ?? value.key ?? value.value);
}

/** All the text of a value: an object's own words first, and then its other fields as `name: value`. */
export function textOf(value: unknown, path: string, leftOut: Set<string>): string {
  if (Array.isArray(value)) return listText(value.map((inner) => textOf(inner, path, leftOut)));
  if (!isRecord(value)) return scalarText(value);
  if (value.type === "doc" && Array.isArray(value.content)) return richTextOf(value).trim();
  const own: string[] = [];
  const others: string[] = [];
  for (const [name, inner] of Object.entries(value).filter((entry) => !isEmpty(entry[1]))) {
    const isState =
      ["id", "status", "done"].includes(fieldOf(name) ?? "") && typeof inner === "string" && wordCount(inner) < 3;
    if (isState || isBookkeeping(name, inner)) leftOut.add(`${path}.${name}`);
    else if (isOwnText(name)) own.push(textOf(inner, path, leftOut));
    else others.push(named(name, textOf(inner, path, leftOut)));
  }
  return [[...new Set(own)].join(": "), ...others].filter((text) => text !== "").join("\n");
}

/** A value with all its fields under their own names, since a date or a type in the product's data is no bookkeeping. */
export function dataTextOf(value: unknown): string {
  if (Array.isArray(value)) return listText(value.map(dataTextOf));
  if (!isRecord(value)) return scalarText(value);
  const fields = Object.entries(value);
  const [name = "", only] = fields[0] ?? [];
  if (fields.length === 1 && isOwnText(name)) return dataTextOf(only);
  const lines = fields.map(([key, inner]) => named(key, dataTextOf(inner).replace(/^(?=.*\n)|(?<=\n)/g, "  ")));
  return lines.filter(Boolean).join("\n");
}

function listText(entries: readonly string[]): string {
  const texts = entries.filter((text) => text !== "");
  return texts.length > 1 ? texts.map((text) => `- ${text.replaceAll("\n", "\n  ")}`).join("\n") : texts.join("");
}

function scalarText(value: unknown): string {
  return withoutHtml(
    String(value ?? "")
      .replace(/\r\n?/g, "\n")
      .trim(),
  );
}

export function named(name: string, text: string): string {
  return text === "" ? "" : `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
}

/** Jira's tree of rich text. */
function richTextOf(node: unknown): string {
  if (!isRecord(node)) return "";
  const attributes = isRecord(node.attrs) ? node.attrs : {};
  const inner = Array.isArray(node.content) ? node.content.map(richTextOf).join("") : "";
  const text = String(node.text ?? attributes.text ?? attributes.url ?? "") + inner;
  if (/^(?:list|task)Item$/.test(String(node.type))) return `- ${text.trim()}\n`;
  return Array.isArray(node.content) || node.type === "hardBreak" ? `${text}\n` : text;
}

/** One criterion for each entry. A named checklist gives its items, each after its name unless that says nothing. */
export function criteriaOf(value: unknown, path: string, leftOut: Set<string>): string[] {
  const isCommand = ([name, inner]: [string, unknown]): unknown =>
    fieldOf(name) === "commands" && typeof inner === "string" && wordCount(inner) < 8 && leftOut.add(`${path}.${name}`);
  const entryOf = (entry: unknown): string[] => {
    if (Array.isArray(entry)) return entry.flatMap(entryOf);
    const fields = isRecord(entry) ? Object.entries(entry) : [];
    const lists = fields.filter(
      ([name, inner]) => Array.isArray(inner) && ["steps", "criteria"].includes(fieldOf(name) ?? ""),
    );
    // Its command is offered as a check.
    const others = fields.filter((field) => !lists.includes(field) && !isCommand(field));
    const rest = isRecord(entry) ? Object.fromEntries(others) : entry;
    const own = textOf(rest, path, leftOut).replaceAll("\n", "; ");
    const items = lists.flatMap(([, inner]) => entryOf(inner));
    if (items.length === 0 || own.length > 60) return [own, ...items];
    return own === "" || fieldOf(own) ? items : items.map((item) => `${own}: ${item}`);
  };
  if (Array.isArray(value)) return entryOf(value);
  if (!isRecord(value) || value.type === "doc") return splitList(textOf(value, path, leftOut));
  // An object of lists is criteria in groups. Any other is one criterion.
  const groups = Object.entries(value);
  return groups.every(([, inner]) => Array.isArray(inner))
    ? groups.flatMap(([title, items]) => entryOf({ title, items }))
    : entryOf(value);
}
