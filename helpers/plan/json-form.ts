// Reading a form that an agent has filled in. This is pure.

import { stripVTControlCharacters } from "node:util";
import { Ajv } from "ajv";
import { parseJson } from "../core/files.ts";
import { mapTexts } from "../text/map-texts.ts";

export type Problem = { problem: string };

const ajv = new Ajv({ allErrors: true });
const MOST_PROBLEMS = 10;
const FENCED = /^ *(`{3,}|~{3,})[^\n]*\n([\s\S]*)\n *\1/m;

export function problemOf(problems: string[]): Problem | undefined {
  const more = problems.length > MOST_PROBLEMS ? `; and ${problems.length - MOST_PROBLEMS} more` : "";
  return problems.length ? { problem: problems.slice(0, MOST_PROBLEMS).join("; ") + more } : undefined;
}

/** A model sometimes writes the file as it would a chat message, inside a code fence. */
export function parseForm<Form>(text: string, schema: object): { form: Form } | Problem {
  const json = parseJson<unknown>(text) ?? parseJson<unknown>(FENCED.exec(text)?.[2] ?? "");
  if (json === undefined) return { problem: text.trim() ? "it is not valid JSON, or is cut short" : "it is missing" };
  // Evidence is often a program's output, pasted with its colour codes.
  const form = mapTexts<unknown>(json, stripVTControlCharacters);
  if (ajv.validate<Form>(schema, form)) return { form };
  const problems = (ajv.errors ?? []).map(
    ({ instancePath, keyword, message }) =>
      `${instancePath.slice(1) || "it"} ${keyword === "pattern" ? "is empty" : message}`,
  );
  return problemOf(problems) ?? { problem: "it is not the form" };
}

export const TEXT = { type: "string", pattern: "\\S" };

export function listOfItems(items: object): object {
  return { type: "array", items };
}

/** Text that a reader would take for the same. */
export function isSameText(one: string, other: string): boolean {
  const words = (text: string): string => stripVTControlCharacters(text).trim().split(/\s+/).join(" ");
  return words(one) === words(other);
}

export function asksTheSameQuestions(asked: { text: string }[], answered: { text: string }[]): boolean {
  return (
    asked.length === answered.length && asked.every(({ text }, index) => isSameText(text, answered[index]?.text ?? ""))
  );
}
