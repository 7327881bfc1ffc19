// Stories with no heading, each a run of lines that opens with `ID: US-1` or with a bold checkbox.
import { isId, labelOf } from "../label.ts";
import { fieldNamed } from "../words/fields.ts";
import { namedOf, plain } from "./inline.ts";
import { type Block, BOLD_LINE_DEPTH, type Item, type Section } from "./tree.ts";

/** A line of a paragraph, an item of a list, or any other block whole. */
interface Piece {
  block: Block;
  text: string;
  item?: Item;
}

/** Gives each such run a section, where a section has several of them. */
export function splitRecords(section: Section): void {
  const pieces = section.blocks.flatMap(piecesOf);
  const headings = pieces.map((piece, at) => headingOf(piece, pieces[at + 1]));
  if (new Set(headings.filter(Boolean)).size < 2) return;

  const records: Section[] = [];
  section.blocks = [];
  for (const [at, piece] of pieces.entries()) {
    const heading = headings[at];
    if (heading) {
      const { box, text = "", blocks = [] } = piece.item ?? {};
      const rest = text.split("\n").slice(1).join("\n");
      const own: Block[] = rest ? [{ type: "paragraph", text: rest }, ...blocks] : [...blocks];
      records.push({ depth: BOLD_LINE_DEPTH, heading, box, blocks: own, sections: [], parent: section });
    } else {
      const continues = !headings[at - 1] && pieces[at - 1]?.block === piece.block;
      append((records.at(-1) ?? section).blocks, piece, continues);
    }
  }
  section.sections = records.concat(section.sections);
}

function piecesOf(block: Block): Piece[] {
  if (block.type === "paragraph") return block.text.split("\n").map((text) => ({ block, text }));
  return block.type === "list" ? block.items.map((item) => ({ block, text: item.text, item })) : [{ block, text: "" }];
}

function headingOf({ text, item }: Piece, next: Piece | undefined): string | undefined {
  const [line = "", second] = text.split("\n", 2);
  if (line.length > 200) return undefined;
  const inner = item?.blocks[0] && piecesOf(item.blocks[0])[0];
  const following = fieldNamed(namedOf(second ?? inner?.text ?? next?.text ?? "")?.name ?? "")?.meaning;
  if (!following) return undefined;
  if (item?.box) {
    const isBodyUnindented = !second && !inner && !next?.item;
    return isBodyUnindented && /^\*\*.*\*\*$/.test(line) && labelOf(plain(line))?.id ? plain(line) : undefined;
  }
  const named = namedOf(line);
  const id = plain(named && fieldNamed(named.name)?.meaning === "id" ? named.value : line);
  return isId(id) && labelOf(id)?.style === "code" && (following === "title" || following === "description")
    ? id
    : undefined;
}

function append(blocks: Block[], { block, text, item }: Piece, continues: boolean): void {
  const last = continues ? blocks.at(-1) : undefined;
  if (item && last?.type === "list") last.items.push(item);
  else if (item) blocks.push({ type: "list", items: [item] });
  else if (last?.type === "paragraph") last.text += `\n${text}`;
  else blocks.push(block.type === "paragraph" ? { type: "paragraph", text } : block);
}
