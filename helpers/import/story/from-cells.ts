// Makes a draft of named values. A value that no field holds goes to the description, unless it is bookkeeping.
import { isRecord } from "../../backlog/foreign.ts";
import { type Draft, newDraft } from "../draft.ts";
import { oneLine, wordCount } from "../strings.ts";
import { type Field, fieldOf } from "../words/fields.ts";
import { holdsOpenBox } from "./boxes.ts";
import { commandsOf, isSentence, namedCommands, verifyCommandsIn } from "./commands.ts";
import { setField } from "./fields.ts";
import { readIssueBody } from "./issue-body.ts";
import { fieldOfValue, takeCheckbox } from "./line.ts";
import { addBoxSign, readLabels } from "./state.ts";
import { criteriaOf, isBookkeeping, isEmpty, named, nameOfValue, textOf } from "./values.ts";

export interface Cell {
  name: string;
  value: unknown;
  field?: Field;
}

export function draftOfCells(given: readonly Cell[]): Draft {
  const draft = newDraft();
  const leftOut = new Set<string>();
  const cells = given
    .filter(({ value }) => !isEmpty(value))
    .map((cell): Cell => ({ ...cell, field: fieldOfValue(cell.name, cell.field, nameOfValue(cell.value)) }));
  const namesIn = (field: Field): string[] =>
    cells.flatMap((cell) => (cell.field === field ? nameOfValue(cell.value) : []));
  const criteriaField = (["criteria", "verify", "steps"] as const).find((field) => namesIn(field).length > 0);
  // A key such as `WEB-4` is what people know a story by.
  draft.id = namesIn("id").find((id) => /^\p{Lu}+-\d+$/u.test(id));

  draft.commands = cells.flatMap(commandsOfCell);

  const criteria: string[][] = [];
  const clauses = { role: "", want: "", benefit: "" };
  const extras: string[] = [];
  for (const cell of cells) {
    const { name, value, field } = cell;
    const text = (): string => textOf(value, name, leftOut);

    if (/^created(?:.?(?:at|on|date))?$/i.test(name)) draft.created = Date.parse(nameOfValue(value));
    if (/^(?:labels?|tags)$/i.test(name)) readLabels(draft, nameOfValue(isRecord(value) ? value.nodes : value));
    if (field === "criteria" || field === "steps") draft.hasOpenBoxes ||= holdsOpenBox(value);
    if (field === "title" && !draft.title) draft.title = text();
    else if (field === "title" || field === "description") draft.description.push(text());
    else if (field === "role" || field === "want" || field === "benefit") clauses[field] += clauseOf(name, text());
    else if (field && field === criteriaField) criteria.push(criteriaOf(value, name, leftOut));
    else if (field === "notes") draft.notes.push(text());
    // Bare commands are in the account, and reach the story only if they are adopted.
    else if (
      field === "commands" &&
      ![value].flat().some((each) => typeof each === "object" || isSentence(String(each)))
    )
      continue;
    else if (setFromValue(draft, cell)) {
      if ([value].flat(Infinity).some(isRecord)) leftOut.add(`the details of ${name}`);
    } else if (isBookkeeping(name, value) || (field === "id" && wordCount(text()) < 3)) leftOut.add(name);
    else extras.push(named(name, text()));
  }

  const { box, text: title } = takeCheckbox(draft.title || (namesIn("want")[0] ?? ""));
  addBoxSign(draft, box);
  draft.title = title;
  draft.criteria = criteria.flat();
  const sentence = Object.values(clauses).filter(Boolean).join(", ");
  draft.description = [sentence, ...draft.description, ...extras].filter((text) => text !== "");
  readIssueBody(draft);
  for (const name of leftOut) draft.remarks.push(["Fields left out", name]);
  return draft;
}

/** Gives whether the draft now holds all that the value says. */
function setFromValue(draft: Draft, { name, value, field }: Cell): boolean {
  const texts = field === "dependsOn" ? [value].flat().flatMap(referenceOf) : [nameOfValue(value)];
  return texts.map((text) => text !== "" && setField(draft, field, name, text)).every(Boolean);
}

function commandsOfCell({ value, field }: Cell): string[] {
  if (field === "commands") return commandsOf(value);
  if (field !== "criteria" && field !== "steps" && field !== "verify") return [];
  return [value].flat().flatMap((entry) => {
    if (isRecord(entry)) return namedCommands(entry);
    return field === "verify" ? verifyCommandsIn(nameOfValue(entry)) : [];
  });
}

function referenceOf(value: unknown): string[] {
  if (!isRecord(value)) return [nameOfValue(value)];
  // Jira lists links of all kinds and in both directions.
  if (isRecord(value.type) && "inward" in value.type) {
    const blocks = fieldOf(String(value.type.inward)) === "dependsOn" && value.inwardIssue;
    return blocks ? referenceOf(value.inwardIssue) : [];
  }
  // A link to a parent or a related story is listed in the same place by some trackers, and orders nothing.
  if (/parent|relat|discover/i.test(nameOfValue(value.type))) return [];
  const names = Object.keys(value);
  const name = names.find((key) => fieldOf(key) === "dependsOn") ?? names.find((key) => fieldOf(key) === "id");
  return [nameOfValue(name ? value[name] : value)];
}

/** `asA: clerk` reads `as a clerk`. */
function clauseOf(name: string, text: string): string {
  const words = name.replace(/(?<=\p{Ll})(?=\p{Lu})|[_.…:]/gu, " ").toLowerCase();
  return oneLine(`${words.replace(/\bi\b/g, "I")} ${text}`);
}
