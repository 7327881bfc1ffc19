// The whole file is one story: it has an id in its title or front matter, or one set of criteria.
import type { Reading } from "../draft.ts";
import type { Markdown } from "../read/document.ts";
import { type Block, isHeading } from "../read/outline.ts";
import { draftOfPassage } from "../story/from-blocks.ts";
import { draftOfCells } from "../story/from-cells.ts";
import { allPartsOf, partsOf } from "../story/parts.ts";
import { type Field, fieldOf } from "../words/fields.ts";
import { isAside, namesPlan } from "../words/headings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { isFormed, namesCriteria, passageOf } from "./sections.ts";
import { loose, marked, possible, type Shape, type Verdict } from "./shape.ts";

export const taskFile: Shape = {
  name: "task-file",
  story: "the whole file",
  find({ markdown }) {
    if (!markdown) return undefined;
    // A file that opens with `## Description` has its title in the front matter.
    const title = markdown.title && !fieldOf(markdown.title.plain) ? markdown.title : undefined;
    const body = markdown.root.children.flatMap((block) => (block === title ? block.children : [block]));
    const verdict = fitOf(markdown, title, body);
    return verdict && { ...verdict, count: 1, isOneStory: true, read: () => read(markdown, title, body) };
  },
};

function fitOf(
  { frontMatter, headings, blocks }: Markdown,
  title: Block | undefined,
  body: Block[],
): Verdict | undefined {
  const inFrontMatter = (field: Field): boolean => Object.keys(frontMatter).some((name) => fieldOf(name) === field);
  const has = (field: Field): boolean => inFrontMatter(field) || partsOf(body).some((part) => part.field === field);
  if (!title && !inFrontMatter("title")) return undefined;
  // `Task: Add search` names one. `Tasks: Search` names many.
  const { id, kind, style } = title?.label && !title.label.word.endsWith("s") ? title.label : {};
  const numbered = headings.filter(({ label }) => label?.id && label.kind !== "criterion");
  // A PRD may have an id and a state too, but the stories in it have criteria of their own.
  if (numbered.filter(namesCriteria).length > 1 || (id && (kind === "aside" || kind === "group")))
    return possible("it is a document of several parts");

  // A plan of many tasks may close with success criteria or a definition of done.
  const criteria = allPartsOf(body).filter(({ field, name }) => field === "criteria" && !isAside(name));
  const hasId = inFrontMatter("id") || style === "code";
  if ((id && kind === "story") || ((hasId || kind === "story") && criteria.length > 0))
    return marked("its title or front matter names one story");
  const isCard = !blocks.some(isHeading);
  const isTracked = has("status") && (hasId || isCard || has("dependsOn"));
  if (!isTracked && criteria.length === 0)
    return hasId ? loose("it has an id") : possible("it has no id, state or criteria");

  // With stories or steps of its own, it is one story only if no other shape fits them.
  const listed = blocks.filter(({ label, text }) => (label?.id && label.kind === "story") || isStorySentence(text));
  const holdsSeveral = [numbered, listed, headings.filter(isFormed), criteria].some((found) => found.length > 1);
  const holdsStory = numbered.some(({ label }) => label?.kind === "story");
  return holdsSeveral || holdsStory || namesPlan(title?.plain ?? "")
    ? loose("it has a state or criteria, but also parts of its own")
    : marked("it has one state or one set of criteria");
}

function read({ frontMatter }: Markdown, title: Block | undefined, body: Block[]): Reading {
  const given = draftOfCells(
    Object.entries(frontMatter).map(([name, value]) => ({ name, value, field: fieldOf(name) })),
  );
  const draft = draftOfPassage({ ...(title && passageOf(title)), body }, { ...given, description: [] });
  draft.title ||= given.title;
  // The file's own words come first.
  draft.description = draft.description.concat(given.title, given.description);
  return { drafts: [draft], remarks: [] };
}
