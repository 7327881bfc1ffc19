// Makes a draft of Markdown blocks. All of their text starts in the description, and leaves it only for another field.
import { type Draft, newDraft } from "../draft.ts";
import { plain, readInline } from "../read/inline.ts";
import { ancestorsOf, type Block, isItem, sourceOf, walk } from "../read/outline.ts";
import { statusOfCaption } from "../words/states.ts";
import { readBoxes } from "./boxes.ts";
import { commandsIn } from "./commands.ts";
import { findCriteria } from "./criteria.ts";
import { setField } from "./fields.ts";
import { labelOf } from "./label.ts";
import { nameAndValue } from "./line.ts";
import { allPartsOf, type Part, partsOf } from "./parts.ts";
import { samplesAmong } from "./samples.ts";
import { addBoxSign } from "./state.ts";
import { setTitle, takeLeadingTags } from "./title.ts";

/** A story's place in a document. */
export interface Passage {
  /** The heading, item or line that opens it. */
  opener?: Block;
  /** The opener's label is an id or a prefix, and no part of the title. */
  isLabelled?: boolean;
  /** Its place in a numbered list. */
  number?: string;
  /** The name of its group, without which its title may mean little. */
  context?: string;
  body: Block[];
}

export function blocksOf(passages: readonly Passage[]): Block[] {
  return passages.flatMap(({ opener, body }) => body.concat(opener ?? []));
}

export function draftOfPassage(passage: Passage, draft: Draft = newDraft()): Draft {
  const { opener, isLabelled = false, context, body } = passage;
  const number = (opener && readOpener(draft, opener, isLabelled)) ?? passage.number;
  const replaced = new Map<Block, string>();
  // Only the story's own fields count. A `Status: Done` under a step or an example is not the story's.
  const own = partsOf(body).flatMap((part) =>
    /^meta ?data$|^details$/i.test(part.name) ? partsOf(part.blocks) : part,
  );
  const samples = samplesAmong(own, draft.id);
  for (const part of own) {
    if (samples.has(part) && (part.field === "status" || part.field === "done")) {
      draft.remarks.push(["States that look like part of an example, so not used", `${part.name}: ${part.value}`]);
    } else readField(draft, part, replaced);
  }
  // An `ID:` line says more than the number of the section.
  if (number) setField(draft, "id", "", number);

  const parts = allPartsOf(body);
  const criteria = findCriteria(body, parts);
  for (const block of criteria.spent) replaced.set(block, "");
  draft.criteria = draft.criteria.concat(criteria.texts);
  draft.commands = draft.commands.concat(commandsIn(body));
  draft.description.push(sourceOf(body, replaced), context ? `Listed under: ${context}` : "");

  readBoxes(draft, parts, criteria.blocks);
  if (opener) readHeadingsOver(draft, opener);
  return draft;
}

/** Gives a mere number back, since a field may yet give the id. */
function readOpener(draft: Draft, opener: Block, isLabelled: boolean): string | undefined {
  addBoxSign(draft, opener.box);
  const { links, boldOpening = "" } = readInline(opener.text);
  // `**Empty states** — show a hint` is a title and a description. `**T003**: Add it` is an id and a title.
  const rest = opener.plain.slice(boldOpening.length);
  const isSetOff = /^ ?[:：—–-] /.test(rest) || /[:：.]$/.test(boldOpening) || /^\*\*.*\*\*\n/.test(opener.text);
  const splits = isItem(opener) && boldOpening !== "" && isSetOff && labelOf(boldOpening)?.rest !== "";
  draft.description = draft.description.concat(splits ? rest.replace(/^ ?[:：—–-]? /, "") : [], links);

  const line = takeLeadingTags(draft, splits ? boldOpening : opener.plain);
  const strike = line.startsWith("~~") ? "~~" : "";
  const label = isLabelled ? labelOf(line.slice(strike.length)) : undefined;
  if (label?.id && label.style !== "number") setField(draft, "id", "", label.id);
  setTitle(draft, label ? strike + label.rest : line);
  return label?.style === "number" ? label.id : undefined;
}

/** Sets the field that the part names, and takes the part out of the description if the field holds all of it. */
function readField(draft: Draft, { opener, name, field, value, blocks }: Part, replaced: Map<Block, string>): void {
  // `- completed: true` is a sample of the product's data.
  if (!opener || (field === "done" && /^(?!passes)\p{Ll}/u.test(name))) return;
  let isHeld = false;
  if (!field && /§\s?\d/.test(value)) draft.citations.push(value);
  else if (field === "description" && !name.includes("(") && !opener.cells) replaced.set(opener, value);
  else if (field === "title" && !draft.title) {
    draft.title = plain(value);
    isHeld = blocks.length === 0;
  } else if (field === "notes") {
    draft.notes.push(`${value}\n${sourceOf(blocks)}`.trim());
    isHeld = true;
  } else if (field !== "column") {
    const lines =
      value === "" ? blocks.slice(0, field === "dependsOn" ? undefined : 1).map(({ text }) => text) : [value];
    // `Status: open | Priority: high` is two fields.
    const held = lines.flatMap((line) => {
      const [first = "", ...others] = line.split(/ [|·] (?=\*\*|\p{Lu}[\p{L} ]{1,20}: )/u);
      const all = [{ name, field, value: first }, ...others.map(nameAndValue)];
      return all.map((each) => each?.value && setField(draft, each.field, each.name, unquoted(each.value)));
    });
    isHeld = held.length > 0 && held.every(Boolean) && walk(blocks).length === (value === "" ? lines.length : 0);
  }
  const holdsMore = name.includes("(") || /\]\((?!#)/.test(value);
  if (isHeld && !holdsMore) for (const block of [opener, ...walk(blocks)]) replaced.set(block, "");
}

const unquoted = (value: string): string => plain(value).replace(/^`([^`]*)`$/, "$1");

/** What the headings over a story say of it: its phase, and its column on a board. */
function readHeadingsOver(draft: Draft, opener: Block): void {
  const headings = ancestorsOf(opener).filter(({ depth }) => depth !== 1);
  const phase = headings.find(({ label }) => label?.kind === "group" && label.id)?.plain.slice(0, 200);
  draft.milestone ??= phase;

  const column = headings.find((heading) => statusOfCaption(heading.plain))?.plain;
  const marked = newDraft();
  setTitle(marked, phase ?? "");
  const status = column ? statusOfCaption(column) : marked.signs.find((sign) => sign.status === "passed")?.status;
  // The story's own word comes first.
  const isUnsaid = draft.signs.every((sign) => sign.status === "todo");
  if (status && isUnsaid) {
    draft.signs.push({ status, reason: `it is under "${(column ?? phase)?.slice(0, 60)}"` });
  }
}
