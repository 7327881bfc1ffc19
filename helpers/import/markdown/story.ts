import type { Status } from "../../prd/types.ts";
import { type Draft, newDraft, type Remark } from "../draft.ts";
import { labelOf } from "../label.ts";
import { setTitle } from "../title.ts";
import { exactKindOf, kindOf } from "../words/kinds.ts";
import { statusOfCaption, statusOfSign } from "../words/values.ts";
import type { Body } from "./body.ts";
import { isStruck } from "./inline.ts";
import { ancestorsOf, type Section } from "./tree.ts";

/** How surely something is the document's stories. The surest reading of a document is the one taken. */
export const STRENGTH = {
  none: 0,
  /** A list with nothing much around it. */
  bare: 1,
  /** A heading such as `Tasks` stands over it. */
  announced: 2,
  /** Its members look alike, or are numbered alike. */
  regular: 3,
  /** A table of stories without criteria, which may only be a summary. */
  tabled: 4,
  /** Checkboxes, or items with ids. */
  ticked: 5,
  /** One set of criteria for the whole file. */
  whole: 6,
  /** Criteria, under names that are not a story's: steps, phases or requirements. */
  checkable: 7,
  /** Each has criteria or a story's sentence, or is called a story. */
  formed: 8,
  /** Each has that and an id. */
  certain: 9,
  /** The file's title has the id. */
  taskFile: 10,
} as const;

/** One way to read a document. */
export interface Candidate {
  format: string;
  strength: number;
  drafts: Draft[];
  remarks: Remark[];
  /** The sections that are stories or hold them. */
  sections: Section[];
}

/** The line that opens a story. */
export interface Opening {
  text: string;
  box?: Status;
  /** Its label is an id or a prefix, and no part of the title. */
  labelled: boolean;
  /** The section that the story is in. */
  section?: Section;
}

/** A word in capitals after the struck text, such as `DONE`, is set off so that it reads as a tag. */
export function unstruck(text: string): string {
  return isStruck(text) ? text.replace(/~~ (?=\p{Lu}{4,12}$)/u, " - ").replaceAll("~~", "") : text;
}

export function storyOf(opening: Opening, body: Body, remarks: Remark[]): Draft {
  const { draft } = body;
  const text = unstruck(opening.text);
  const label = opening.labelled ? labelOf(text) : undefined;
  for (const remark of body.remarks) remarks.push(remark);
  // An `ID:` line says more than the number of the section or the item.
  if (label?.id) draft.aliases.push(label.id);
  draft.id = label?.style === "number" ? (draft.id ?? label.id) : (label?.id ?? draft.id);
  const struck = isStruck(opening.text) || isStruck(label?.rest ?? "");
  setTitle(draft, unstruck(label ? label.rest : text) || draft.title, remarks, opening.box);

  const around = opening.section ? [opening.section, ...ancestorsOf(opening.section)] : [];
  const headings = around.filter(({ depth }) => depth > 1).map(({ heading }) => heading);
  draft.status = stateOf(opening, body, struck) ?? stateOfColumn(headings, opening.box !== undefined, body);
  if (draft.status === "blocked" && draft.notes.length === 0)
    draft.notes.push("Struck out or set aside in the source.");
  if (draft.status !== "passed" && body.ticked > 0) {
    draft.notes.push(`${body.ticked} of ${body.boxes} boxes were ticked in the source.`);
  }
  draft.milestone ??= headings.find((heading) => isGroupHeading(heading) && labelOf(heading)?.id)?.slice(0, 200);
  return draft;
}

/** What the story says of itself, from the plainest sign to the least plain. */
function stateOf({ text, box }: Opening, { draft, boxes, ticked }: Body, struck: boolean): Status | undefined {
  if (box && box !== "todo") return box;
  if (struck) return box ? "blocked" : "passed";
  const allTicked = !box && boxes > 0 && ticked === boxes;
  return draft.status ?? statusOfSign(text.slice(0, 2)) ?? (allTicked ? "passed" : undefined);
}

/** The state in a heading over the story. An empty box under `Done` is still empty. */
function stateOfColumn(headings: string[], hasBox: boolean, { boxes }: Body): Status | undefined {
  const status = headings.map(statusOfCaption).find((named) => named !== undefined);
  if (hasBox) return status === "passed" ? undefined : status;
  return status ?? (boxes === 0 && headings.some(isFinishedGroup) ? "passed" : undefined);
}

/** `Phase 1: Parser (complete)`. */
function isFinishedGroup(heading: string): boolean {
  if (!isGroupHeading(heading)) return false;
  const group = newDraft();
  setTitle(group, heading.slice(0, 200), []);
  return group.status === "passed";
}

/** `Phase 2: Sync`, `High priority` or `In progress`. */
export function isGroupHeading(heading: string): boolean {
  const label = labelOf(heading);
  if (label?.word) return kindOf(label.word) === "group";
  const name = (label?.rest ?? heading).slice(0, 80);
  // `Sprint backlog 4` is a group, and `Release process` is not.
  const isGroup = exactKindOf(name) === "group" || (kindOf(name) === "group" && /\d|priori/i.test(name));
  return (
    isGroup || (!label && statusOfCaption(heading) !== undefined) || /^(?:must|should|could)[ -]haves?$/i.test(name)
  );
}
