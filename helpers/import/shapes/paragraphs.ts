// Stories with no heading of their own. A line opens each, and the text after it is its body.
import { most } from "../collections.ts";
import { type Block, hasCheckbox, isHeading, isItem, walk } from "../read/outline.ts";
import type { Passage } from "../story/from-blocks.ts";
import { isStorySentence } from "../words/kinds.ts";
import { likely, markdownShape, marked, possible, type Verdict } from "./shape.ts";

const isSentence = (block?: Block): boolean => block?.kind === "text" && isStorySentence(block.text);
const isBold = (block: Block): boolean => /^\*\*[^*]+\*\*$/.test(block.text) && !block.named?.field;

/** The lines that may open a story, in the order in which they are tried. */
const OPENERS: readonly ((block: Block, following: Block[]) => boolean)[] = [
  // `**US-001: Log in**`
  ({ kind, label }) => kind === "text" && label?.id !== undefined && (label.kind ?? "story") === "story",
  // `ID: US-001`
  ({ named }) => named?.field === "id",
  // A bold title over one sentence. Over several, it names their group.
  (block, [next, afterNext]) => isBold(block) && isSentence(next) && !isSentence(afterNext),
  // `As a visitor, I want …`
  isSentence,
];

export const paragraphs = markdownShape("paragraphs", "a line with an id or a story's sentence", ({ root, blocks }) => {
  const sections = [root, ...blocks.filter(isHeading)].map(({ children }) =>
    children.filter((each) => !isHeading(each)),
  );
  const tries = OPENERS.map((opens) => sections.flatMap((section) => passagesIn(section, opens)));
  const passages = tries.find((found) => found.length > 1) ?? tries.at(-1) ?? [];
  return { ...fitOf(passages, blocks), passages };
});

function passagesIn(section: Block[], opens: (typeof OPENERS)[number]): Passage[] {
  const passages: Passage[] = [];
  for (const [at, block] of section.entries()) {
    if (!opens(block, section.slice(at + 1, at + 3))) passages.at(-1)?.body.push(block);
    else if (block.named?.field === "id") passages.push({ body: [block] });
    else passages.push({ opener: block, isLabelled: block.label?.id !== undefined, body: [] });
  }
  return passages;
}

function fitOf(passages: Passage[], blocks: Block[]): Verdict {
  // Beside a checklist that is not in them, these lines only comment on it.
  const inside = new Set(passages.flatMap(({ body }) => walk(body)));
  const boxes = blocks.filter(hasCheckbox);
  if (boxes.length > 0 && !most(boxes, (box) => inside.has(box)))
    return possible("most checkboxes are outside these paragraphs");
  const hasBodies = most(passages, ({ body }) => body.some((block) => isItem(block) || isSentence(block)));
  if (passages.length > 1 && hasBodies) return marked("each such line has a list or a story's sentence after it");
  const isStories = most(passages, ({ opener }) => !opener || isSentence(opener) || opener.label?.kind === "story");
  const isMuchOfText =
    passages.length > 2 || passages.length * 2 >= blocks.filter(({ kind }) => kind === "text").length;
  return isStories && isMuchOfText
    ? likely("much of the text is stories' lines")
    : possible("few lines look like stories");
}
