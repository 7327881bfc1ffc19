import type { Status } from "../../prd/types.ts";
import type { Draft, Remark } from "../draft.ts";
import { labelOf } from "../label.ts";
import { setTitle } from "../title.ts";
import { kindOf } from "../words/kinds.ts";
import { statusOf, statusOfSign } from "../words/values.ts";
import type { Body } from "./body.ts";
import { isStruck } from "./inline.ts";
import { ancestorsOf, type Section } from "./tree.ts";

/** One way to read a document. */
export interface Candidate {
  format: string;
  /** 3: marked as stories by their form. 2: a checklist, or marked by a name. 1: only a list. */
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

export const unstruck = (text: string): string => (isStruck(text) ? text.replaceAll("~~", "") : text);

export function storyOf({ text, box, labelled, section }: Opening, body: Body, remarks: Remark[]): Draft {
  const { draft } = body;
  for (const remark of body.remarks) remarks.push(remark);
  const label = labelled ? labelOf(unstruck(text)) : undefined;
  draft.id = label?.id ?? draft.id;
  setTitle(draft, label ? label.rest : unstruck(text), remarks);

  const around = section ? [section, ...ancestorsOf(section)].filter(({ depth }) => depth > 1) : [];
  const column = around.map(({ heading }) => statusOf(heading)).find((status) => status !== undefined);
  const struck = isStruck(text) || isStruck(label?.rest ?? "");
  draft.title = unstruck(draft.title);
  let status: Status | undefined = box === "todo" ? undefined : box;
  if (struck) status ??= box ? "blocked" : "passed";
  if (label) status ??= statusOfSign(text.slice(0, 2));
  status ??= draft.status;
  if (!box && body.boxes > 0 && body.ticked === body.boxes) status ??= "passed";
  // An empty box under `Done` is still empty.
  if (
    column !== "passed" ||
    (!box && body.boxes === 0) ||
    (!box && !around.some(({ heading }) => statusOfSign(heading)))
  )
    status ??= column;
  draft.status = status;

  if (status === "blocked" && draft.notes.length === 0) draft.notes.push("Struck out or set aside in the source.");
  if (status !== "passed" && body.ticked > 0)
    draft.notes.push(`${body.ticked} of ${body.boxes} boxes were ticked in the source.`);
  draft.milestone ??= around
    .find(({ heading }) => isGroupHeading(heading) && labelOf(heading)?.id)
    ?.heading.slice(0, 200);
  return draft;
}

/** `Phase 2: Sync`, `High priority` or `In progress`. */
export function isGroupHeading(heading: string): boolean {
  const label = labelOf(heading);
  return kindOf(label?.word || (label?.rest ?? heading)) === "group" || (!label && statusOf(heading) !== undefined);
}
