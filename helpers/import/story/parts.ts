// Cuts a story's blocks into named parts, whether a subheading, a lead-in line or `Name: value` names them.
import { plain } from "../read/inline.ts";
import { type Block, hasCheckbox, isHeading, isItem } from "../read/outline.ts";
import { type Field, fieldOf } from "../words/fields.ts";
import { isAside } from "../words/headings.ts";
import { type NamedValue, nameAndValue } from "./line.ts";

export interface Part {
  /** The block that names it. Plain text and lists have none. */
  opener?: Block;
  name: string;
  field?: Field;
  /** What follows the name on its line. */
  value: string;
  blocks: Block[];
}

export function partsOf(given: readonly Block[]): Part[] {
  const blocks = given.flatMap((block) => (isForm(block) ? block.children : [block]));
  const hasFieldItems = blocks.some(
    (block) => isItem(block) && !block.box && (block.named?.field || block.text.includes("§")),
  );
  const parts: Part[] = [];
  let open: Part | undefined;
  for (const block of blocks) {
    const named = nameOf(block, hasFieldItems);
    if (open?.opener && belongsTo(open, block, named)) open.blocks.push(block);
    else if (named) {
      const { name, field, value } = named;
      const part = { opener: block, name, field, value, blocks: [...block.children] };
      parts.push(part);
      open = block.kind === "text" && (value === "" || field === "criteria") ? part : undefined;
    } else {
      if (!open || open.opener) {
        open = { name: "", value: "", blocks: [] };
        parts.push(open);
      }
      open.blocks.push(block);
    }
  }
  return parts;
}

/** The parts at every depth, except inside criteria, notes and asides such as `Prerequisites`. */
export function allPartsOf(blocks: readonly Block[]): Part[] {
  return partsOf(blocks).flatMap((part) => {
    if (part.field === "criteria") return [part];
    if (isAside(part.name) || part.field === "dependsOn") return [];
    if (!part.opener || !isHeading(part.opener) || part.field === "verify") return [part];
    // What stands right under a heading goes by that heading's name.
    const inner = allPartsOf(part.blocks);
    const own = inner.filter(({ opener }) => !opener).flatMap((each) => each.blocks);
    return [{ ...part, blocks: own }, ...inner.filter(({ opener }) => opener)];
  });
}

function nameOf(block: Block, hasFieldItems: boolean): NamedValue | undefined {
  if (isHeading(block)) {
    const name = block.label?.style === "number" ? block.label.rest : block.plain;
    return { name, field: fieldOf(name), value: "" };
  }
  const named = block.cells ? nameAndValue(`**${plain(block.cells[0] ?? "")}:** ${block.cells[1]}`) : block.named;
  if (block.box) return undefined;
  if (!named) return block.kind === "text" && /[:：]$/.test(block.plain) ? { name: block.plain, value: "" } : undefined;
  // In a list with no known field, `**Parser**: reads dates` is an entry like any other.
  const isEntry = isItem(block) && !hasFieldItems && (named.value !== "" || block.children.length === 0);
  return isEntry ? undefined : named;
}

/** A lead-in names the text after it, up to the end of one list. */
function belongsTo({ blocks, field, value }: Part, block: Block, named?: NamedValue): boolean {
  const last = blocks.at(-1);
  // Markdown joins a list of files and the checklist after it into one list.
  if (isItem(block)) return !(last && isItem(last) && hasCheckbox(block) && !hasCheckbox(last) && field !== "criteria");
  if (value !== "") return false;
  if (named) return field === "criteria" && !named.field && !last;
  return !last || !isItem(last) || block.label?.kind === "criterion";
}

/** A table of names and values. */
function isForm({ kind, children }: Block): boolean {
  const names =
    kind === "table" ? children.filter(({ cells = [] }) => cells.length === 2 && fieldOf(cells[0] ?? "")) : [];
  return names.length > 1;
}
