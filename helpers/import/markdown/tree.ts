// A Markdown document as nested sections of blocks. Inline text stays as it was written.
import type { Status } from "../../prd/types.ts";

/** The depth of a line that stands for a heading. */
export const BOLD_LINE_DEPTH = 7;

export interface Section {
  /** 0 for the document, and 1 to 6 for a heading. */
  depth: number;
  heading: string;
  box?: Status;
  blocks: Block[];
  sections: Section[];
  parent?: Section;
}

export interface Item {
  /** As typed, in an ordered list. */
  number?: string;
  box?: Status;
  /** The first paragraph. */
  text: string;
  blocks: Block[];
}

export interface List {
  type: "list";
  items: Item[];
}

export type Block =
  List | { type: "paragraph"; text: string } | { type: "table"; rows: string[][] } | { type: "code"; text: string };

/** The section and all under it, in the document's order. */
export function sectionsIn(section: Section): Section[] {
  return [section, ...section.sections.flatMap(sectionsIn)];
}

export function ancestorsOf(section: Section): Section[] {
  return section.parent ? [section.parent, ...ancestorsOf(section.parent)] : [];
}

export function listsIn(blocks: readonly Block[]): List[] {
  return blocks.filter((block) => block.type === "list");
}

/** Every item of the lists, at any depth. */
export function itemsIn(blocks: readonly Block[], found: Item[] = []): Item[] {
  for (const item of listsIn(blocks).flatMap((list) => list.items)) {
    found.push(item);
    itemsIn(item.blocks, found);
  }
  return found;
}

export function render(block: Block): string {
  return linesOf(block, "", []).join("\n");
}

export function renderSection(section: Section): string {
  return sectionsIn(section)
    .flatMap(({ depth, heading, blocks }) => [`${"#".repeat(Math.min(depth, 6))} ${heading}`, ...blocks.map(render)])
    .join("\n\n");
}

function linesOf(block: Block, indent: string, lines: string[]): string[] {
  if (block.type === "list") {
    for (const { number, box, text, blocks } of block.items) {
      const marker = number ? `${number}. ` : "- ";
      lines.push(`${indent}${marker}${box ? (box === "passed" ? "[x] " : "[ ] ") : ""}${text.replaceAll("\n", " ")}`);
      for (const inner of blocks) linesOf(inner, indent + " ".repeat(marker.length), lines);
    }
  } else if (block.type === "table") {
    const [header = [], ...body] = block.rows;
    for (const row of [header, header.map(() => "---"), ...body]) lines.push(`${indent}| ${row.join(" | ")} |`);
  } else lines.push(indent + block.text.replaceAll("\n", `\n${indent}`));
  return lines;
}
