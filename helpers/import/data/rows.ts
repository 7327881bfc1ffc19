// Makes drafts of rows, be they a spreadsheet's, a Markdown table's or the objects of a JSON list.
import { isRecord } from "../../prd/foreign.ts";
import { type Draft, newDraft, type Remark } from "../draft.ts";
import { setField, splitList } from "../fields.ts";
import { MAX_STORIES } from "../limits.ts";
import { oneLine } from "../strings.ts";
import { takeCheckbox } from "../title.ts";
import { type Field, fieldNamed } from "../words/fields.ts";
import { flagOf } from "../words/values.ts";
import { type Column, isEmpty } from "./columns.ts";
import { withoutHtml } from "./html.ts";
import { commandsOf, namedCommands, type Row, textsOf } from "./values.ts";

export function draftsOf(rows: readonly Row[], columns: readonly Column[], remarks: Remark[]): Draft[] {
  for (const { name, field, guessed } of columns) {
    if (!field || field === "other") remarks.push(["Fields left out", name]);
    else if (guessed && name !== "") remarks.push(["Fields recognised by their values", `${name} as ${field}`]);
  }
  const known = new Map(
    columns.map(({ name, field }) => [name, { field, place: fieldNamed(name)?.place ?? 0 }] as const),
  );
  const drafts: Draft[] = [];
  const hasStories = !rows.every(isEpic);
  for (const [at, row] of rows.entries()) {
    const cells = row
      .filter(([, value]) => !isEmpty(value))
      .map(([name, value]): Cell => ({ name, value, place: 0, ...known.get(name) }));
    const draft = draftOf(cells, remarks);
    const above = drafts.at(-1);
    const isOnlyCriteria =
      draft.criteria.length > 0 && cells.every(({ field }) => field === "criteria" || field === "id");
    if (hasStories && isEpic(row)) remarks.push(["Left out as epics, which only group stories", draft.title]);
    else if (above && isOnlyCriteria && (draft.id ?? above.id) === above.id) {
      // A spreadsheet gives each criterion a row, under one merged title cell.
      for (const criterion of draft.criteria) above.criteria.push(criterion);
    } else if (draft.title || draft.description.length > 0 || draft.criteria.length > 0) {
      // One more than the limit is enough for a refusal.
      if (drafts.push(draft) > MAX_STORIES) break;
    } else if (cells.length > 0) remarks.push(["Left out, with no title or other text", draft.id ?? `entry ${at + 1}`]);
  }
  return drafts;
}

function isEpic(row: Row): boolean {
  return row.some(([name, value]) => /type$/i.test(name) && /(?:^|: )epic$/i.test(textsOf(value, 1).join()));
}

interface Cell {
  name: string;
  value: unknown;
  field?: Field;
  place: number;
}

function draftOf(cells: Cell[], remarks: Remark[]): Draft {
  const draft = newDraft();
  const hasCriteria = cells.some((cell) => cell.field === "criteria");
  let deniedDone = false;
  const clauses = cells.filter(({ field }) => field === "role" || field === "want" || field === "benefit");
  if (clauses.length > 0) draft.description.push(clauses.map(clauseOf).join(", "));
  for (const { name, value, field } of cells.sort((a, b) => a.place - b.place)) {
    if (!field || field === "other") continue;
    const texts = textsFor(field, value);
    if (field === "criteria" || field === "steps") {
      for (const command of [value].flat().filter(isRecord).flatMap(namedCommands)) draft.commands.push(command);
    }
    if (field === "steps" && hasCriteria)
      draft.description.push(`${name}:\n${texts.map((text) => `- ${text}`).join("\n")}`);
    else if (field === "title" && draft.title) draft.description.push(texts.join("\n"));
    else for (const text of texts) setField(draft, field, name, text, remarks);
    deniedDone ||= field === "done" && /^pass/i.test(name) && flagOf(texts[0] ?? "") === false;
  }
  draft.title ||= textsOf(clauses.find(({ field }) => field === "want")?.value).join(" ");
  if (deniedDone && draft.status === "passed") {
    draft.status = "todo";
    remarks.push(["Marked both done and not passing, so taken as not done", draft.id ?? draft.title]);
  }
  const { box, text } = takeCheckbox(draft.title);
  return box && text ? { ...draft, title: text, status: draft.status ?? box } : draft;
}

/** `asA: clerk` reads `as a clerk`. */
function clauseOf({ name, value }: Cell): string {
  const words = name
    .slice(0, 40)
    .replace(/(?<=\p{Ll})(?=\p{Lu})|^i(?=[A-Z_])|_/gu, (found) => (found === "i" ? "I " : " "));
  return oneLine(`${words.replace(/[.…:]/g, "").toLowerCase().replace(/\bi\b/g, "I")} ${textsOf(value).join(" ")}`);
}

function textsFor(field: Field, value: unknown): string[] {
  if (field === "commands") return commandsOf(value);
  if (field === "dependsOn") return [value].flat().flatMap(referenceOf);
  if (field === "description") return textsOf(value).map(withoutHtml);
  if (field !== "criteria" && field !== "steps") return textsOf(value);
  if (typeof value === "string") return splitList(withoutHtml(value));
  // An object groups criteria, unless it is one check with its command.
  return isRecord(value) && namedCommands(value).length === 0 ? textsOf(Object.values(value)) : textsOf(value);
}

function referenceOf(value: unknown): string[] {
  if (!isRecord(value)) return textsOf(value);
  // Jira lists links of all kinds and in both directions.
  if (isRecord(value.type) && "inward" in value.type) {
    return fieldNamed(String(value.type.inward))?.meaning === "dependsOn" ? referenceOf(value.inwardIssue) : [];
  }
  // A link to a parent or a related story is listed in the same place by some trackers, and orders nothing.
  if (/parent|relat|discover/i.test(textsOf(value.type).join())) return [];
  const names = Object.keys(value);
  const name = ["dependsOn", "id"].flatMap((field) => names.filter((key) => fieldNamed(key)?.meaning === field))[0];
  return textsOf(name ? value[name] : value);
}
