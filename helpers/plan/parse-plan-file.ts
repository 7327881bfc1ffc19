// Reading a plan's Markdown back, after a person may have edited it. This is pure.

import { UserError } from "../core/user-error.ts";
import { problemOf } from "./json-form.ts";
import type { Plan } from "./plan-file.ts";
import type { PlannedStory } from "./plan-form.ts";
import { asLine, problemsOfPlan } from "./plan-form.ts";

const LISTS = ["requirements", "non-goals", "decisions", "assumptions", "finished"];
const SECTIONS = ["request", "notes", "stories", ...LISTS];
const ITEM = /^\s?(?:[-*+]|(\d+)[.)])\s+(?:\[[\sxX]?\]\s+)?(.*)/;
const FIELD = /^\**(Depends\son|Covers|Touches)\**:\**\s*(.*)/i;

interface Item {
  number?: number;
  text: string;
}

/** An item may go on over the lines below it. Gives the other lines too, without their quote marks. */
function splitItems(body: string): { items: Item[]; prose: string } {
  const items: Item[] = [];
  const prose: string[] = [];
  let open: Item | undefined;
  for (const line of body.split("\n")) {
    const [, number, text] = ITEM.exec(line) ?? [];
    if (text !== undefined) {
      open = { number: number ? Number(number) : undefined, text };
      items.push(open);
    } else if (open && /^[^>]*[^>\s]/.test(line) && !line.startsWith(">")) open.text += ` ${line}`;
    else {
      open = undefined;
      prose.push(line);
    }
  }
  return { items: items.map((item) => ({ ...item, text: asLine(item.text) })), prose: unquote(prose.join("\n")) };
}

function unquote(text: string): string {
  return text.replace(/^>[^\S\n]?/gm, "").trim();
}

/** Each heading of this level, with what follows it. */
function splitAt(marks: string, text: string): [heading: string, body: string][] {
  const [, ...parts] = text.split(new RegExp(`^${marks}[^\\S\\n]+`, "m"));
  return parts.map((part) => [
    asLine(part.split("\n", 1)[0] ?? ""),
    part.includes("\n") ? part.slice(part.indexOf("\n") + 1) : "",
  ]);
}

/** What stands before the first heading of this level. */
function textBefore(marks: string, text: string): string {
  return text.split(new RegExp(`^${marks}[^\\S\\n]`, "m"), 1)[0] ?? "";
}

/** `1, 3-5`, `US-002 and #4` or `none`. */
function numbersIn(text: string): number[] {
  return [...text.matchAll(/(\d+)(?:\s*(?:[-–]|to)\s*(?:US-)?(\d{1,3})\b)?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Math.max(1, Number(last) - Number(first) + 1) }, (_, step) => Number(first) + step),
  );
}

/** The numbers that the items have in the file. */
type Labels = (number | undefined)[];

/** A number means the item that is labelled so, since a person may have deleted one. If none is, it means nothing. */
function positionsOf(text = "", labels: Labels): number[] {
  const areDistinct = new Set(labels).size === labels.length && !labels.includes(undefined);
  return numbersIn(text).map((label) => (areDistinct ? labels.indexOf(label) + 1 || labels.length + label : label));
}

function parseStory(
  [heading, body]: [string, string],
  labels: { stories: Labels; requirements: Labels },
): PlannedStory {
  const fields = new Map<string, string>();
  const others: string[] = [];
  for (const line of body.split("\n")) {
    const [, name, value = ""] = FIELD.exec(line) ?? [];
    const field = asLine(name ?? "").toLowerCase();
    if (field) fields.set(field, `${fields.get(field) ?? ""}, ${value}`);
    else others.push(line);
  }
  const { items, prose } = splitItems(others.join("\n"));
  const paths = fields.get("touches")?.match(/`[^`]+`|[^\s,`][^,`]*/g) ?? [];
  return {
    title: heading.replace(/^(US-)?\d+[.:]\s+/, ""),
    description: prose,
    acceptanceCriteria: items.map((item) => item.text),
    dependsOn: positionsOf(fields.get("depends on"), labels.stories),
    covers: positionsOf(fields.get("covers"), labels.requirements),
    touches: paths.map((path) => path.replaceAll("`", "").trim()),
  };
}

/** By their headings in lower case. Two of one name are joined. */
function sectionsOf(text: string): Map<string, string> {
  const sections = new Map<string, string>();
  for (const [heading, body] of splitAt("##", text)) {
    const name = heading.toLowerCase();
    sections.set(name, sections.has(name) ? `${sections.get(name)?.trimEnd()}\n${body}` : body);
  }
  return sections;
}

/** With whatever a person wrote where a plan has no text of its own, such as under the title or beside a list. */
function notesOf(text: string, sections: Map<string, string>): string {
  const opening = textBefore("##", text)
    .replace(/<!--.*?-->/gs, "")
    .replace(/^#[^\S\n].*/m, "");
  const besideLists = LISTS.map((heading) => splitItems(sections.get(heading) ?? "").prose);
  const overStories = textBefore("###", sections.get("stories") ?? "");
  return [unquote(sections.get("notes") ?? ""), unquote(opening), ...besideLists, unquote(overStories)]
    .filter(Boolean)
    .join("\n\n");
}

/** `name` is the file's, for an error. */
export function parsePlanFile(file: string, name: string): Plan {
  const text = file
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[ \t]+$/gm, "");
  const sections = sectionsOf(text);
  const itemsOf = (heading: string): Item[] => splitItems(sections.get(heading) ?? "").items;
  const textsOf = (heading: string): string[] => itemsOf(heading).map((item) => item.text);

  const storySections = splitAt("###", sections.get("stories") ?? "");
  const labels = {
    stories: storySections.map(([heading]) => Number(/^(?:US-)?(\d+)[.:]/.exec(heading)?.[1]) || undefined),
    requirements: itemsOf("requirements").map(({ number }) => number),
  };
  const plan = {
    title: splitAt("#", text)[0]?.[0] ?? "",
    feature: {
      request: unquote(sections.get("request") ?? ""),
      requirements: textsOf("requirements"),
      nonGoals: textsOf("non-goals"),
      decisions: textsOf("decisions"),
      assumptions: textsOf("assumptions"),
      notes: notesOf(text, sections),
    },
    stories: storySections.map((storySection) => parseStory(storySection, labels)),
    finished: textsOf("finished"),
  };
  const fault = problemOf(problemsOfFile(plan, sections));
  if (!fault) return plan;
  throw new UserError(
    `The plan in ${name} cannot be used: ${fault.problem}.`,
    "Correct the file, then run this again.",
  );
}

/** As in `Depends on: Add a tip`. */
function namesInWords(line: string): boolean {
  const [, name = "", value = ""] = FIELD.exec(line) ?? [];
  return (
    /^(depends|covers)/i.test(name) &&
    /\p{L}/u.test(value.replace(/\b(US|and|to|none|nothing|stor(y|ies)|requirements?)\b/gi, ""))
  );
}

function problemsOfFile(
  { title, feature: { requirements = [] }, stories }: Plan,
  sections: Map<string, string>,
): string[] {
  const inWords = (sections.get("stories") ?? "").split("\n").filter(namesInWords);
  const unknown = [...sections.keys()].filter((heading) => !SECTIONS.includes(heading));
  return [
    ...(title ? [] : ["it has no title"]),
    ...(stories.length ? [] : ['it has no story under "## Stories"']),
    ...unknown.map((heading) => `"${heading}" is no section of a plan, so put it under Notes`),
    ...inWords.map((line) => `"${asLine(line)}" must give only numbers, as in 1, 3-5`),
    ...problemsOfPlan({ title, questions: [], requirements, nonGoals: [], notes: "", stories }),
  ];
}
