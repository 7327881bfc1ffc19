// prd.json: what makes it valid, and how it is written.
import { refuse } from "./refusal.ts";
import { TABLE } from "./table.ts";
import { type Prd, type Settings, STATUSES, type Status, type Story } from "./types.ts";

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

const DEFAULTS: Settings = {
  maxIterations: 10,
  timeoutSeconds: 3600,
  stuckThreshold: 3,
  retrySeconds: 30,
  maxWaitSeconds: 21600,
};
const EXAMPLE_RUNNER =
  '"runner": { "command": "claude", "args": ["-p", "{PROMPT}", "--dangerously-skip-permissions"] }';
const LIST_OF_SCALARS = /^( *(?:"(?:[^"\\\n]|\\.)*": )?)\[\n((?: *[^\s[\]{}](?:[^\n]*[^\n[{])?\n)+) *\](,?)$/gm;
const DOUBLE_WIDTH = /[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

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

export function isStatus(value: unknown): value is Status {
  return STATUSES.includes(value as Status);
}

export function parsePrd(text: string): Prd {
  let prd: Prd;
  try {
    prd = JSON.parse(text.replace(/^\ufeff/, ""));
  } catch (error) {
    refuse(`prd.json is not valid JSON: ${(error as Error).message}`, "Mend it, or see git diff prd.json.");
  }
  const problem = shapeProblem(prd, TABLE.schema, "") ?? backlogProblem(prd.userStories);
  if (problem?.endsWith("'runner'")) refuse(`prd.json: ${problem}.`, `Add one, such as ${EXAMPLE_RUNNER}`);
  if (problem) refuse(`prd.json: ${problem}.`, "Mend it, then run the loop again.");
  return prd;
}

/** Short lists stay on one line, as Prettier has them, so that a project's format check stays green. */
export function formatPrd(prd: Prd): string {
  const text = JSON.stringify(prd, null, 2).replace(LIST_OF_SCALARS, (list, key, items: string, comma) => {
    const line = `${key}[${items.trim().replace(/\n */g, " ")}]${comma}`;
    return line.replace(DOUBLE_WIDTH, "..").length <= 80 ? line : list;
  });
  return `${text}\n`;
}

export function settingsOf(prd: Prd): Settings {
  return { ...DEFAULTS, ...prd.loop };
}

export function findStory<Found extends Story>(prd: { userStories: Found[] }, id: string): Found | undefined {
  return prd.userStories.find((story) => story.id === id);
}

export function withStory(prd: Prd, changed: Story): Prd {
  return { ...prd, userStories: prd.userStories.map((story) => (story.id === changed.id ? changed : story)) };
}

/** Adds a note to those that the story has, unless it is among them. */
export function withNote(story: Story, note: string): Story {
  if (!note || `\n${story.notes ?? ""}\n`.includes(`\n${note}\n`)) return story;
  return { ...story, notes: story.notes ? `${story.notes}\n${note}` : note };
}

export function storyText(story: Story): string {
  return [story.title, story.description, ...story.acceptanceCriteria].join("\n");
}
