// Stories with no heading: runs of lines that each open with `ID: US-1`, a bold title or a story's sentence.
import { isId, labelOf } from "../label.ts";
import { fieldNamed } from "../words/fields.ts";
import { isStorySentence, kindOf } from "../words/kinds.ts";
import { namedOf, plain } from "./inline.ts";
import { type Block, BOLD_LINE_DEPTH, type Item, type Section, sectionsIn } from "./tree.ts";

/** A line of a paragraph, an item of a list, or any other block whole. */
interface Piece {
  block: Block;
  text: string;
  item?: Item;
  /** The heading of the story that it opens. */
  opens?: string;
}

/** Gives each run a section of its own, if some section has several runs with bodies. */
export function splitRecords(root: Section): void {
  const found = sectionsIn(root)
    .filter((section) => !isLabelledStory(section))
    .map((section) => ({ section, pieces: piecesIn(section) }));
  const hasSeveral = (pieces: Piece[]): boolean =>
    pieces.filter(({ opens }, at) => opens && (!isStorySentence(opens) || opensCriteria(pieces[at + 1]))).length > 1;
  if (found.some(({ pieces }) => hasSeveral(pieces))) for (const { section, pieces } of found) split(section, pieces);
}

function isLabelledStory({ heading }: Section): boolean {
  const label = labelOf(heading);
  return label?.id !== undefined && label.style !== "number" && (kindOf(label.word) ?? "story") === "story";
}

function piecesIn(section: Section): Piece[] {
  const pieces = section.blocks.flatMap(piecesOf);
  for (const [at, piece] of pieces.entries()) {
    const [previous, next] = [pieces[at - 1], pieces[at + 1]];
    const isTitled = previous?.opens !== undefined && !isStorySentence(previous.opens);
    piece.opens =
      labelledOpening(piece, next) ?? (piece.item || isTitled ? undefined : plainOpening(piece, next, pieces[at + 2]));
  }
  return pieces;
}

function piecesOf(block: Block): Piece[] {
  if (block.type === "paragraph") return block.text.split("\n").map((text) => ({ block, text }));
  return block.type === "list" ? block.items.map((item) => ({ block, text: item.text, item })) : [{ block, text: "" }];
}

const fieldIn = (line: string = ""): string | undefined => fieldNamed(namedOf(line)?.name ?? "")?.meaning;
const isBold = (line: string): boolean => /^\*\*[^*]+\*\*$/.test(line);
const opensCriteria = (piece?: Piece): boolean => piece?.item !== undefined || fieldIn(piece?.text) === "criteria";

/** An id over a title, or a bold checkbox with an id over fields that were not indented. */
function labelledOpening({ text, item }: Piece, next?: Piece): string | undefined {
  const [line = "", second] = text.split("\n", 2);
  if (line.length > 200 || !/\d/.test(line)) return undefined;
  const inner = second ?? (item?.blocks[0] && piecesOf(item.blocks[0])[0]?.text);
  const following = fieldIn(inner ?? next?.text);
  if (!following) return undefined;
  if (item?.box) return !inner && !next?.item && isBold(line) && labelOf(plain(line))?.id ? plain(line) : undefined;
  const id = plain(fieldIn(line) === "id" ? (namedOf(line)?.value ?? "") : line);
  const isOverTitle = following === "title" || following === "description";
  return isOverTitle && isId(id) && labelOf(id)?.style === "code" ? id : undefined;
}

/** A bold title over a story's sentence, or that sentence alone on its line. */
function plainOpening({ block, text }: Piece, next?: Piece, afterNext?: Piece): string | undefined {
  // Over several sentences, a bold line names their group.
  const isOverOne = !next?.item && isStorySentence(next?.text ?? "") && !isStorySentence(afterNext?.text ?? "");
  if (isOverOne && isBold(text) && !fieldIn(text)) return plain(text);
  const wraps = next?.block === block && !fieldIn(next.text) && !isStorySentence(next.text);
  return !wraps && !fieldIn(text) && isStorySentence(text) ? plain(text) : undefined;
}

function split(section: Section, pieces: Piece[]): void {
  const records: Section[] = [];
  section.blocks = [];
  for (const [at, piece] of pieces.entries()) {
    const previous = pieces[at - 1];
    if (piece.opens) {
      const { box, text = "", blocks = [] } = piece.item ?? {};
      const rest = isStorySentence(piece.opens) ? piece.opens : text.split("\n").slice(1).join("\n");
      const own: Block[] = rest ? [{ type: "paragraph", text: rest }, ...blocks] : [...blocks];
      records.push({ depth: BOLD_LINE_DEPTH, heading: piece.opens, box, blocks: own, sections: [], parent: section });
    } else append((records.at(-1) ?? section).blocks, piece, previous?.block === piece.block && !previous.opens);
  }
  section.sections = records.concat(section.sections);
}

function append(blocks: Block[], { block, text, item }: Piece, continues: boolean): void {
  const last = continues ? blocks.at(-1) : undefined;
  if (item && last?.type === "list") last.items.push(item);
  else if (item) blocks.push({ type: "list", items: [item] });
  else if (last?.type === "paragraph") last.text += `\n${text}`;
  else blocks.push(block.type === "paragraph" ? { type: "paragraph", text } : block);
}
