// What makes prd.json valid, checked with no schema library, and how it is written.

import { findStory, withShortLists } from "../../../../helpers/core/prd.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import { refuse } from "../../../../helpers/core/user-error.ts";
import { TABLE } from "../../table.ts";

/** A part of the JSON Schema of prd.json. `expected` says it in words. */
export interface Shape {
  expected: string;
  type?: string;
  enum?: string[];
  pattern?: string;
  /** The least value, or the least length. */
  least?: number;
  above?: number;
  required?: string[];
  properties?: Record<string, Shape>;
  items?: Shape;
}

const EXAMPLE_RUNNER =
  '"runner": { "command": "claude", "args": ["-p", "{PROMPT}", "--dangerously-skip-permissions"] }';

const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;
const NUMBER_AS_STRING = /"\\u0000number ([^"]*)"/g;

function fits(value: unknown, shape: Shape): boolean {
  if (shape.enum) return shape.enum.includes(value as string);
  const type = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (shape.type === "integer" ? !Number.isInteger(value) : type !== shape.type) return false;
  if (shape.pattern) return new RegExp(shape.pattern).test(value as string);
  const size = typeof value === "number" ? value : type === "object" ? 0 : ((value as string).length ?? 0);
  return size >= (shape.least ?? 0) && size > (shape.above ?? -1);
}

function shapeProblem(value: unknown, shape: Shape, where: string): string | undefined {
  if (!fits(value, shape)) return `${where || "the document"} must be ${shape.expected}`;
  const fields = value as Record<string, unknown>;
  const missing = shape.required?.find((name) => !(name in fields));
  if (missing) return `${where || "the document"} is missing required '${missing}'`;
  for (const [name, inner] of Object.entries(shape.properties ?? {})) {
    const problem = name in fields && shapeProblem(fields[name], inner, where ? `${where}.${name}` : name);
    if (problem) return problem;
  }
  for (const [index, item] of shape.items ? (value as Partial<Story>[]).entries() : []) {
    const problem = shapeProblem(
      item,
      shape.items as Shape,
      typeof item?.id === "string" ? item.id : `${where}[${index}]`,
    );
    if (problem) return problem;
  }
}

function backlogProblem(stories: Story[]): string | undefined {
  const unordered = new Set<string>();
  for (const { id } of stories) {
    if (unordered.has(id)) return `two stories have the id ${id}`;
    unordered.add(id);
  }
  const inProgress = stories.filter((story) => story.status === "in_progress").map((story) => story.id);
  if (inProgress.length > 1) return `only one story may be in_progress, and these are: ${inProgress.join(", ")}`;
  for (const { id, dependsOn } of stories) {
    const unknown = dependsOn?.find((other) => !unordered.has(other));
    if (unknown) return `${id} depends on ${unknown}, which does not exist`;
  }
  for (let before = -1; before !== unordered.size; ) {
    before = unordered.size;
    for (const { id, dependsOn } of stories)
      if (!dependsOn?.some((other) => unordered.has(other))) unordered.delete(id);
  }
  if (unordered.size) return `a dependency cycle holds up ${[...unordered].join(", ")}`;
}

export function parsePrd(text: string): Prd {
  let prd: Prd;
  try {
    prd = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    refuse(`prd.json is not valid JSON: ${(error as Error).message}`, "Fix it, or see git diff prd.json.");
  }
  const problem = shapeProblem(prd, TABLE.schema, "") ?? backlogProblem(prd.userStories);
  if (problem?.endsWith("'runner'")) refuse(`prd.json: ${problem}.`, `Add one, such as ${EXAMPLE_RUNNER}`);
  if (problem) refuse(`prd.json: ${problem}.`, "Fix it, then run the loop again.");
  return prd;
}

/** A valid prd.json with a story's new status and notes. Numbers travel as strings, since a double would round some. */
export function rewriteStory(text: string, { id, status, notes }: Story): string {
  const prd: Prd = JSON.parse(
    text.replace(STRING_OR_NUMBER, (token, number) => (number ? `"\\u0000number ${number}"` : token)),
  );
  Object.assign(findStory(prd, id) ?? {}, { status, notes });
  return `${withShortLists(JSON.stringify(prd, null, 2).replace(NUMBER_AS_STRING, "$1"))}\n`;
}

/** Parsed, a long number equals the one that a tool has rounded it to. */
export function keepsLongNumbers(before: string, after: string): boolean {
  return (before.match(/\d{16,}/g) ?? []).every((digits) => after.includes(digits));
}
