// A file that is one story: a task file with an id in its title, or with a state and criteria of its own.
import { columnsOf } from "../data/columns.ts";
import { draftsOf } from "../data/rows.ts";
import { rowOf } from "../data/values.ts";
import type { Remark } from "../draft.ts";
import { labelOf } from "../label.ts";
import { fieldNamed } from "../words/fields.ts";
import { kindOf, namesPlan } from "../words/kinds.ts";
import { statusOfCaption } from "../words/values.ts";
import { readBody } from "./body.ts";
import { partsOf } from "./parts.ts";
import { type Candidate, STRENGTH, storyOf } from "./story.ts";
import { ancestorsOf, type Section, sectionsIn } from "./tree.ts";

export function singleStory(root: Section, frontMatter: Record<string, unknown>): Candidate | undefined {
  const [first] = root.sections;
  const titled = root.sections.length === 1 && first && !fieldNamed(first.heading) ? first : undefined;
  const has = (field: string): boolean => Object.keys(frontMatter).some((name) => fieldNamed(name)?.meaning === field);
  const section = titled ?? root;
  if (!titled && !has("title")) return undefined;

  const label = labelOf(section.heading);
  const kind = kindOf(label?.word ?? "");
  if (kind === "aside" || kind === "group" || /s$/.test(label?.word ?? "")) return undefined;
  const body = readBody(partsOf(titled ? [...root.blocks, ...titled.blocks] : root.blocks, section.sections));
  if (body.namesCriteria && leavesCriteriaToStories(section)) return undefined;
  const hasId = has("id") || (label?.id !== undefined && (label.style === "code" || kind === "story"));
  // A plan of many tasks may close with success criteria or a validation of its own.
  const hasCriteria =
    body.namesCriteria && !/success|done|dod|valid|verif|expect|^acceptance$/i.test(body.criteriaName ?? "");
  const hasState = has("status") || body.draft.status !== undefined;
  const isTask = hasState && (body.draft.dependsOn.length > 0 || body.draft.citations.length > 0 || has("dependsOn"));
  const isCard =
    has("title") && statusOfCaption(String(frontMatter.status)) !== undefined && section.sections.length === 0;
  let strength: number;
  if (hasId && (hasState || hasCriteria || (kind === "story" && section.depth === 1))) strength = STRENGTH.taskFile;
  // A plan's criteria are those of all its tasks, so it is one story only if nothing in it is surer.
  else if (hasCriteria && namesPlan(section.heading)) strength = STRENGTH.regular;
  else if (hasCriteria || isTask || isCard) strength = STRENGTH.whole;
  else return undefined;

  const remarks: Remark[] = [];
  const rows = [[...rowOf(frontMatter), ...rowOf({ headline: section.heading })]];
  const [given] = draftsOf(rows, columnsOf(rows), remarks);
  if (given) {
    const { id, status, rank, model, milestone, timeoutSeconds } = given;
    for (const [name, value] of Object.entries({ id, status, rank, model, milestone, timeoutSeconds })) {
      if (value !== undefined) Object.assign(body.draft, { [name]: value });
    }
    given.description = given.description.filter((text) => text !== section.heading);
    for (const name of ["description", "criteria", "notes", "dependsOn", "commands"] as const) {
      body.draft[name] = given[name].concat(body.draft[name]);
    }
  }
  const text = section.heading || (given?.title ?? "");
  const labelled = label !== undefined && (label.id !== undefined || kind !== undefined);
  const drafts = [storyOf({ text, box: section.box, labelled }, body, remarks)];
  return { format: "one story", strength, drafts, remarks, sections: sectionsIn(root) };
}

/** A PRD may have an id and a state too, but all its criteria are under several headings with ids of their own. */
function leavesCriteriaToStories(file: Section): boolean {
  const owners = new Set<Section | undefined>();
  for (const section of sectionsIn(file)) {
    const owner = [section, ...ancestorsOf(section)].find((each) => {
      const label = each.depth > file.depth ? labelOf(each.heading) : undefined;
      return label?.id && label.style !== "number" && kindOf(label.word) !== "part";
    });
    const isCriteria = fieldNamed(section.heading)?.meaning === "criteria";
    if (isCriteria || partsOf(section.blocks).some(({ field }) => field === "criteria")) owners.add(owner);
  }
  return owners.size > 1 && !owners.has(undefined);
}
