import { type Draft, newDraft, type Remark } from "../draft.ts";
import { setField } from "../fields.ts";
import type { Field } from "../words/fields.ts";
import { isStorySentence } from "../words/kinds.ts";
import { statusOf, statusOfSign } from "../words/values.ts";
import { findCriteria, readCriteria } from "./criteria.ts";
import { plain } from "./inline.ts";
import { parseMarkdown } from "./parse.ts";
import { type Part, partsOf } from "./parts.ts";
import { type Block, type Item, itemsIn, render } from "./tree.ts";

/** A story's body, read, with the signs that it is one. */
export interface Body {
  draft: Draft;
  remarks: Remark[];
  /** It has named criteria, scenarios, a known state or a story's sentence. */
  formed: boolean;
  /** The name over its criteria, or "" when they have none. Absent when there are no criteria. */
  criteriaName?: string;
  /** That name is a known one for criteria. */
  namesCriteria: boolean;
  boxes: number;
  ticked: number;
}

const ONE_LINE_FIELDS: readonly (Field | undefined)[] = [
  "id",
  "status",
  "done",
  "skip",
  "priority",
  "model",
  "milestone",
  "timeoutSeconds",
];

/** Among ✅ items, one that opens with ❌ or ⏳ is an empty box. */
const isMarked = (item: Item): boolean => item.box !== undefined || statusOfSign(item.text.slice(0, 2)) !== undefined;

export function readBody(parts: readonly Part[]): Body {
  const draft = newDraft();
  const remarks: Remark[] = [];
  const found = findCriteria(parts);
  const chosen = new Set(found.parts);
  // The story's own words come first, and then lines such as `Touches: …`.
  const extras: string[] = [];
  for (const part of parts) {
    let { blocks } = part;
    if (chosen.has(part)) {
      const { criteria, rest } = readCriteria(part);
      for (const criterion of criteria) draft.criteria.push(criterion);
      blocks = rest;
    }
    const text = blocks.map(render).join("\n\n");
    if (text === "" || takeField(draft, part, blocks, remarks)) continue;
    if (part.field === "title" && part.from === "line" && text.length < 160) draft.title ||= plain(text);
    const isOwnText =
      part.field === "description" || part.field === "title" || (part.from === "line" && isStorySentence(text));
    if (part.name === "" || isOwnText) draft.description.push(text);
    else if (part.from === "line") extras.push(`${part.name}:${blocks[0]?.type === "paragraph" ? " " : "\n"}${text}`);
    else draft.description.push(`${part.name.replace(/[:：]$/, "")}:\n${text}`);
  }
  if (extras.length > 0) draft.description.push(extras.join("\n"));

  const boxes = parts.flatMap((part) => (part.field === "other" ? [] : itemsIn(part.blocks))).filter(isMarked);
  const named = found.parts.some((part) => part.field === "criteria");
  return {
    draft,
    remarks,
    formed:
      named ||
      (found.sure && boxes.length === 0) ||
      (draft.status !== undefined && parts.some(({ field }) => field === "status" || field === "done")) ||
      draft.description.some(isStorySentence),
    criteriaName: found.parts[0]?.name,
    namesCriteria: named,
    boxes: boxes.length,
    ticked: boxes.filter((item) => item.box === "passed").length,
  };
}

function takeField(draft: Draft, { name, field, from }: Part, blocks: Block[], remarks: Remark[]): boolean {
  const values = blocks.flatMap((block) =>
    block.type === "list" ? block.items.map((item) => item.text) : [render(block)],
  );
  const [first = ""] = values;
  if (from === "line" && /§\s?\d/.test(first.slice(0, 200)) && field === undefined) {
    draft.citations.push(first);
    return false;
  }
  // Whatever its name, a line that holds only `Done` gives the state.
  if (
    from === "line" &&
    field === undefined &&
    values.length === 1 &&
    /^[^:(,]{1,20}$/.test(first) &&
    statusOf(first) &&
    !/^\W*$/.test(first)
  ) {
    setField(draft, "status", name, plain(first), remarks);
  } else if (field === "commands") {
    const commands = values.flatMap(commandsIn);
    for (const command of commands) draft.commands.push(command);
    return commands.length > 0;
  } else if (field === "dependsOn" || field === "notes" || field === "reason") {
    for (const value of values) setField(draft, field, name, field === "dependsOn" ? plain(value) : value, remarks);
  } else if (
    field &&
    ONE_LINE_FIELDS.includes(field) &&
    values.length === 1 &&
    (from === "line" || first.length < 40)
  ) {
    const value = plain(first).replace(/^`(.*)`$/, "$1");
    // `Model` may also be a database's.
    if (field === "model" && !/^[a-z][\w./:@-]*$/.test(value)) return false;
    setField(draft, field, name, value, remarks);
  } else return false;
  return true;
}

/** A command is a code span that stands alone, or a line of a code block. */
export function commandsIn(text: string): string[] {
  if (/^(?:```|~~~).*\n/.test(text))
    return text
      .split("\n")
      .slice(1, -1)
      .filter((line) => /^\s*[^\s#]/.test(line));
  const command = /^(?:[^`:]{1,40}: )?`([^`]+)`$/.exec(text)?.[1];
  return command ? [command] : [];
}

/** Moves the criteria that a description lists, under a name or as checkboxes, to where they belong. */
export function liftCriteria(draft: Draft): void {
  const { blocks, sections } = parseMarkdown(draft.description.join("\n\n"));
  const parts = partsOf(blocks, sections);
  if (!findCriteria(parts).sure) return;
  // The other fields have columns of their own, so here they stay text.
  const lifted = readBody(
    parts.map((part) => (part.field === "criteria" ? part : { ...part, field: undefined })),
  ).draft;
  draft.criteria = lifted.criteria;
  if (draft.title) draft.description = lifted.description;
}
