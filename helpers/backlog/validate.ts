import type { ErrorObject } from "ajv";
import { UserError } from "../core/user-error.ts";
import { listOf } from "../text/wording.ts";
import { isBranchName } from "./branch-name.ts";
import { findCycle } from "./cycle.ts";
import { isRecord } from "./foreign.ts";
import { schemaErrors } from "./schema.ts";
import type { Prd, Story } from "./types.ts";

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};

const FAULTS: Record<string, (params: ErrorObject["params"]) => string> = {
  required: () => "is missing",
  type: ({ type }) => `must be ${TYPE_NAMES[type]}`,
  minLength: () => "must not be empty",
  minItems: () => "must not be empty",
  minimum: ({ limit }) => `must be ${limit} or more`,
  exclusiveMinimum: ({ limit }) => `must be more than ${limit}`,
  enum: ({ allowedValues }) => `must be ${listOf(allowedValues, "or")}`,
  pattern: () => "must be US- and three or more digits",
};

/** Everything that keeps `document` from being a Prd, in plain words that name the story and the field. */
export function prdProblems(document: unknown): string[] {
  const errors = schemaErrors(document);
  if (errors.length > 0) return errors.map((error) => describe(error, document));
  const { branchName, userStories } = document as Prd;
  return [
    ...(isBranchName(branchName) ? [] : [`branchName "${branchName}" is not a name that git accepts`]),
    ...repeatedIds(userStories).map((id) => `more than one story has the id ${id}`),
    ...dependencyProblems(userStories),
  ];
}

/** The first few problems as one clause, or undefined when there are none. */
export function summarizeProblems(problems: readonly string[]): string | undefined {
  if (problems.length <= 3) return problems.join("; ") || undefined;
  return `${problems.slice(0, 3).join("; ")}; and ${problems.length - 3} more`;
}

export function refuseInvalidDraft(prd: Prd): void {
  const problems = summarizeProblems(prdProblems(prd));
  if (problems) throw new UserError(`These answers do not make a valid prd.json: ${problems}.`);
}

export function repeatedIds(stories: readonly Story[]): string[] {
  const seen = new Set<string>();
  const repeated = new Set<string>();
  for (const { id } of stories) (seen.has(id) ? repeated : seen).add(id);
  return [...repeated];
}

export function idsInProgress(stories: readonly Story[]): string[] {
  return stories.filter(({ status }) => status === "in_progress").map(({ id }) => id);
}

function dependencyProblems(stories: readonly Story[]): string[] {
  const ids = new Set(stories.map(({ id }) => id));
  const unknown = stories.flatMap(({ id, dependsOn = [] }) =>
    dependsOn
      .filter((other) => !ids.has(other))
      .map((other) => `story ${id} depends on ${other}, which does not exist`),
  );
  const cycle = findCycle(stories);
  return cycle ? [...unknown, `stories depend on each other in a cycle: ${cycle.join(" -> ")}`] : unknown;
}

function describe({ instancePath, keyword, params, message, data }: ErrorObject, document: unknown): string {
  const path = instancePath.split("/").slice(1);
  if (keyword === "required") path.push(params.missingProperty);
  const isScalar = data === null || typeof data !== "object";
  const found =
    isScalar && ["type", "enum"].includes(keyword) ? `, not ${String(JSON.stringify(data)).slice(0, 40)}` : "";
  const fault = `${FAULTS[keyword]?.(params) ?? message}${found}`;
  const [top, index, ...field] = path;
  if (top !== "userStories" || index === undefined) return `${fieldName(path) || "the document"} ${fault}`;
  const story: unknown = (document as Prd).userStories[Number(index)];
  const name = isRecord(story) && typeof story.id === "string" && story.id ? story.id : `number ${Number(index) + 1}`;
  return field.length > 0 ? `story ${name}: ${fieldName(field)} ${fault}` : `story ${name} ${fault}`;
}

function fieldName(path: string[]): string {
  return path.join(".").replace(/\.(\d+)$/, (_, index) => ` item ${Number(index) + 1}`);
}
