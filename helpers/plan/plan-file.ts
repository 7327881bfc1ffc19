// A plan as Markdown that a person can edit, and that is read back whole. This is pure.

import { storiesAfter } from "../backlog/numbering.ts";
import type { Feature, Story } from "../backlog/types.ts";
import { UserError } from "../core/user-error.ts";
import { problemOf } from "./json-form.ts";
import type { PlannedStory } from "./plan-form.ts";
import { asLine, problemsOfPlan, storiesOfPlan } from "./plan-form.ts";

export interface Plan {
  title: string;
  feature: Feature;
  stories: PlannedStory[];
  /** The titles of an imported backlog's items that were done already. */
  finished: string[];
}

const MARK = "<!-- plop-ralph plan -->";

export function isPlanFile(text: string): boolean {
  return text.slice(0, 2000).includes(MARK);
}

/** Free text is quoted, so that no line of it is taken for the plan's own. */
function quote(text = ""): string {
  return text ? text.replace(/^/gm, "> ").replace(/^> $/gm, ">") : "";
}

function list(items: string[] = [], markerOf = (_: number): string => "-"): string {
  return items.map((item, index) => `${markerOf(index)} ${asLine(item)}`).join("\n");
}

function section(heading: string, body: string): string {
  return body && `## ${heading}\n\n${body}`;
}

function formatStory(
  { title, description, acceptanceCriteria, dependsOn, covers, touches }: PlannedStory,
  index: number,
): string {
  const fields = { "Depends on": dependsOn, Covers: covers, Touches: touches.map((file) => `\`${file}\``) };
  return [
    `### ${index + 1}. ${title}`,
    quote(description === title ? "" : description),
    list(acceptanceCriteria, () => "- [ ]"),
    ...Object.entries(fields).map(([name, values]) => (values.length ? `${name}: ${values.join(", ")}` : "")),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function formatPlanFile({ title, feature, stories, finished }: Plan): string {
  const parts = [
    MARK,
    `# ${title}`,
    section("Request", quote(feature.request)),
    section(
      "Requirements",
      list(feature.requirements, (index) => `${index + 1}.`),
    ),
    section("Non-goals", list(feature.nonGoals)),
    section("Decisions", list(feature.decisions)),
    section("Assumptions", list(feature.assumptions)),
    section("Notes", quote(feature.notes)),
    section("Finished", list(finished)),
    section("Stories", stories.map(formatStory).join("\n\n")),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

const ITEM = /^ ?(?:[-*+]|(\d+)[.)])\s+(?:\[[ xX]?\]\s+)?(.*)/;
const FIELD = /^\**(Depends on|Covers|Touches)\**:\**\s*(.*)/i;

interface Item {
  number?: number;
  text: string;
}

/** An item may go on over the lines below it. Gives the other lines too, without their quote marks. */
function splitItems(body: string): { items: Item[]; prose: string } {
  const items: Item[] = [];
  const prose: string[] = [];
  let open: Item | undefined;
  for (const line of body.split("\n").filter((line) => !FIELD.test(line))) {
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
  return text.replace(/^> ?/gm, "").trim();
}

/** Each heading of this level, with what follows it. */
function splitAt(marks: string, text: string): [heading: string, body: string][] {
  const [, ...parts] = text.split(new RegExp(`^${marks} +`, "m"));
  return parts.map((part) => [
    asLine(part.split("\n", 1)[0] ?? ""),
    part.includes("\n") ? part.slice(part.indexOf("\n") + 1) : "",
  ]);
}

/** A number means the item that is labelled so, since a person may have deleted one. If none is, it means nothing. */
function positionsOf(text: string | undefined, labels: (number | undefined)[]): number[] {
  const areDistinct = new Set(labels).size === labels.length && !labels.includes(undefined);
  return (text?.match(/\d+/g) ?? [])
    .map(Number)
    .map((label) => (areDistinct ? labels.indexOf(label) + 1 || labels.length + label : label));
}

/** `name` is the file's, for an error. */
export function parsePlanFile(file: string, name: string): Plan {
  const text = file
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[ \t]+$/gm, "");
  const sections = new Map(splitAt("##", text).map(([heading, body]) => [heading.toLowerCase(), body]));
  const itemsOf = (heading: string): Item[] => splitItems(sections.get(heading) ?? "").items;
  const textsOf = (heading: string): string[] => itemsOf(heading).map((item) => item.text);

  const parts = splitAt("###", sections.get("stories") ?? "");
  const storyLabels = parts.map(([heading]) => Number(/^(?:US-)?(\d+)[.:]/.exec(heading)?.[1]) || undefined);
  const stories = parts.map(([heading, body]): PlannedStory => {
    const fields = new Map(
      body
        .split("\n")
        .map((line) => FIELD.exec(line) ?? [])
        .map(([, field = "", value]) => [field.toLowerCase(), value]),
    );
    const { items, prose } = splitItems(body);
    const touches = fields.get("touches") ?? "";
    return {
      title: heading.replace(/^(US-)?\d+[.:]\s+/, ""),
      description: prose,
      acceptanceCriteria: items.map((item) => item.text),
      dependsOn: positionsOf(fields.get("depends on"), storyLabels),
      covers: positionsOf(
        fields.get("covers"),
        itemsOf("requirements").map(({ number }) => number),
      ),
      touches: (touches.match(/`[^`]+`|[^\s,`][^,`]*/g) ?? []).map((path) => path.replaceAll("`", "").trim()),
    };
  });

  const title = splitAt("#", text)[0]?.[0] ?? "";
  const requirements = textsOf("requirements");
  const known = ["request", "requirements", "non-goals", "decisions", "assumptions", "notes", "finished", "stories"];
  const fault = problemOf([
    ...(title ? [] : ["it has no title"]),
    ...(stories.length ? [] : ['it has no story under "## Stories"']),
    ...[...sections.keys()]
      .filter((heading) => !known.includes(heading))
      .map((heading) => `"${heading}" is no section of a plan, so put it under Notes`),
    ...problemsOfPlan({ title, questions: [], requirements, nonGoals: [], notes: "", stories }),
  ]);
  if (fault)
    throw new UserError(
      `The plan in ${name} cannot be used: ${fault.problem}.`,
      "Correct the file, then run this again.",
    );
  const [request, notes] = ["request", "notes"].map((heading) => unquote(sections.get(heading) ?? ""));
  const feature = {
    request,
    requirements,
    nonGoals: textsOf("non-goals"),
    decisions: textsOf("decisions"),
    assumptions: textsOf("assumptions"),
    notes,
  };
  return { title, feature, stories, finished: textsOf("finished") };
}

/** The plan's finished items and then its stories, at the tail of a backlog. */
export function backlogOfPlan(plan: Plan, existing: readonly Story[]): Story[] {
  const finished = storiesAfter(
    existing,
    plan.finished.map((title) => ({ title, status: "passed", source: "the plan" })),
  );
  return [...finished, ...storiesOfPlan(plan, [...existing, ...finished])];
}
