// Cuts a story's body into named parts, whether a subheading, a bold lead-in or a `Name: value` line names them.
import { wordCount } from "../strings.ts";
import { type Field, fieldNamed } from "../words/fields.ts";
import { type Named, namedOf, plain } from "./inline.ts";
import type { Block, Item, Section } from "./tree.ts";

export interface Part {
  /** Empty for what nothing names. */
  name: string;
  field?: Field;
  blocks: Block[];
  from: "text" | "lead-in" | "line" | "heading";
}

export function partsOf(blocks: readonly Block[], sections: readonly Section[] = []): Part[] {
  return [
    ...partsOfBlocks(blocks, { name: "", blocks: [], from: "text" }),
    ...sections.flatMap((section) => partsOfSection(section)),
  ];
}

function partsOfSection(section: Section, outer?: Field): Part[] {
  // Whatever is under a heading for criteria is criteria, however it is subdivided, and the same goes for risks.
  const inherits = outer === "criteria" || outer === "other";
  const field = inherits ? outer : fieldNamed(section.heading.replace(/^[\d. ]{1,12}/, ""))?.meaning;
  const own = partsOfBlocks(section.blocks, { name: section.heading, field, blocks: [], from: "heading" });
  return [...own, ...section.sections.flatMap((inner) => partsOfSection(inner, field))];
}

function partsOfBlocks(blocks: readonly Block[], first: Part): Part[] {
  const parts = [first];
  let current = first;
  const open = (part: Part): void => {
    parts.push(part);
    current = part;
  };
  const leadIn = ({ name }: Named): Part => {
    const field =
      fieldNamed(name)?.meaning ??
      (first.field === "criteria" || (current.field === "criteria" && current.blocks.length === 0)
        ? "criteria"
        : undefined);
    return { name, field, blocks: [], from: "lead-in" };
  };
  const addLine = (named: Named, inner: Block[] = []): Part => {
    const part: Part = { name: named.name, field: fieldNamed(named.name)?.meaning, blocks: inner, from: "line" };
    if (named.value) part.blocks = [{ type: "paragraph", text: named.value }, ...inner];
    parts.push(part);
    return part;
  };
  const add = (block: Block): void => {
    // A lead-in names one list. What comes after that is the story's own text again.
    const spent = current.from === "lead-in" && current.blocks.at(-1)?.type === "list" && block.type === "paragraph";
    if (spent && !block.text.startsWith("**")) open({ ...first, name: "", blocks: [], from: "text" });
    current.blocks.push(block);
  };

  for (const block of blocks) {
    if (block.type === "paragraph") {
      let paragraph: { type: "paragraph"; text: string } | undefined;
      for (const line of block.text
        .split("\n")
        .flatMap((text) => text.split(/ [|·] (?=\*\*|\p{Lu}[\p{L} ]{1,20}: )/u))) {
        const named = namedOf(line);
        const field = named && fieldNamed(named.name)?.meaning;
        if (named && named.value === "" && (field || wordCount(named.name) <= 6)) {
          open(leadIn(named));
          paragraph = undefined;
        } else if (named && (field || current.field !== "criteria" || current.blocks.at(-1)?.type === "list")) {
          const [value] = addLine(named).blocks;
          const wraps = field === "description" || field === "notes" || field === undefined;
          paragraph = wraps && value?.type === "paragraph" ? value : undefined;
        } else if (paragraph) paragraph.text += `\n${line}`;
        else {
          paragraph = { type: "paragraph", text: line };
          add(paragraph);
        }
      }
    } else if (block.type === "list" && current.field !== "criteria") {
      const fields = block.items.map(fieldItem);
      const namesFields = fields.some((named) => named && (fieldNamed(named.name) || named.value.includes("§")));
      const rest = block.items.filter((item, at) => {
        const named = fields[at];
        const isField =
          named && (namesFields || item.text.startsWith("_") || (named.value === "" && item.blocks.length > 0));
        if (isField) addLine(named, item.blocks);
        return !isField;
      });
      // Markdown joins a list of files and the checklist after it into one list.
      const boxesAt = current.from === "lead-in" ? rest.findIndex((item) => item.box) : -1;
      if (boxesAt > 0) {
        add({ type: "list", items: rest.splice(0, boxesAt) });
        open({ ...first, name: "", blocks: [], from: "text" });
      }
      if (rest.length > 0) add({ type: "list", items: rest });
    } else if (block.type === "table" && isForm(block.rows)) {
      for (const [name = "", value = ""] of block.rows.slice(fieldNamed(plain(block.rows[0]?.[0] ?? "")) ? 0 : 1))
        addLine({ name: plain(name), value });
    } else add(block);
  }
  return parts.filter((part) => part.blocks.length > 0 || part.name !== "");
}

function fieldItem(item: Item): Named | undefined {
  return item.box ? undefined : namedOf(item.text.replaceAll("\n", " "));
}

/** A table of names and values. */
function isForm(rows: string[][]): boolean {
  return rows[0]?.length === 2 && rows.filter(([name = ""]) => fieldNamed(plain(name))).length >= 2;
}
