// A Markdown document as a tree of blocks. Each keeps its own lines as typed, so what no story takes can be given back.
import type { Status } from "../../backlog/types.ts";
import type { Label } from "../story/label.ts";
import type { NamedValue } from "../story/line.ts";

export interface Block {
  /** A heading holds all that is under it. `verbatim` is code or a comment. */
  kind: "document" | "heading" | "item" | "text" | "table" | "row" | "verbatim";
  /** Its own lines, without those of its children. */
  source: string;
  /** A blank line comes before it. */
  spaced: boolean;
  /** Its Markdown, without marker or checkbox. */
  text: string;
  /** That on one line, without bold or link targets. */
  plain: string;
  label?: Label;
  /** If it has the form `Name: value`. */
  named?: NamedValue;
  box?: Status;
  /** Of a heading: 1 to 6. Of anything else: 0. */
  depth: number;
  /** Of an item in an ordered list, as typed. */
  number?: string;
  cells?: string[];
  children: Block[];
  parent?: Block;
}

/** The blocks and all that they hold, in the document's order. */
export function walk(blocks: readonly Block[], found: Block[] = []): Block[] {
  for (const block of blocks) {
    found.push(block);
    walk(block.children, found);
  }
  return found;
}

/** Nearest first, without the document. */
export function ancestorsOf({ parent }: Block): Block[] {
  return parent?.parent ? [parent, ...ancestorsOf(parent)] : [];
}

export function outermost(blocks: readonly Block[]): Block[] {
  const all = new Set(blocks);
  return blocks.filter((block) => !ancestorsOf(block).some((outer) => all.has(outer)));
}

export const isItem = (block: Block): boolean => block.kind === "item";
export const isHeading = (block: Block): boolean => block.kind === "heading";

/** `[x]` or `[ ]`. A ✅ is also used as a bullet, so it proves less. */
export const hasCheckbox = (block: Block): boolean => isItem(block) && block.box !== undefined;

/** The blocks' text as typed. One in `replaced` gives that text instead, and nothing if it is empty. */
export function sourceOf(blocks: readonly Block[], replaced: ReadonlyMap<Block, string> = new Map()): string {
  const indent = Math.max(0, blocks[0]?.source.search(/\S/) ?? 0);
  const margin = new RegExp(`^[ \\t]{0,${indent}}`, "gm");
  let text = "";
  let spaced = false;
  for (const block of walk(blocks)) {
    const source = replaced.get(block) ?? block.source.replace(margin, "");
    spaced ||= block.spaced;
    if (source === "") continue;
    text += (spaced ? "\n\n" : "\n") + source;
    spaced = false;
  }
  return text.trim();
}
