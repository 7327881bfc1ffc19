// A section's lists, with mere groups opened up and steps put under their stories.
import { most } from "../collections.ts";
import { labelOf } from "../label.ts";
import { wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { isStorySentence, kindOf } from "../words/kinds.ts";
import { namedOf } from "./inline.ts";
import { hasId, innerItems, isFormed, textOf } from "./items.ts";
import { isGroupHeading } from "./story.ts";
import type { Item, Section } from "./tree.ts";

export interface Found {
  items: Item[];
  section: Section;
  /** The line that introduces the list. */
  lead: string;
}

export function listsOf(section: Section): Found[] {
  return section.blocks.flatMap((block, at) => {
    const before = section.blocks[at - 1];
    const lead =
      before?.type === "paragraph" ? namedOf(before.text.slice(before.text.lastIndexOf("\n") + 1)) : undefined;
    return block.type === "list"
      ? ungroup(nestByNumber(block.items), section, lead?.value === "" ? lead.name : "")
      : [];
  });
}

/** `2.1` after `2.` is a step of it, indented or not. */
function nestByNumber(items: Item[]): Item[] {
  const outer: Item[] = [];
  let parent: { number: string; steps: Item[]; item: Item } | undefined;
  for (const item of items) {
    const label = labelOf(textOf(item));
    const number = label?.style === "number" ? label.id : undefined;
    if (parent && number?.startsWith(`${parent.number}.`)) {
      if (parent.steps.push(item) === 1) parent.item.blocks.push({ type: "list", items: parent.steps });
    } else {
      const copy = { ...item, blocks: [...item.blocks] };
      outer.push(copy);
      parent = number ? { number, steps: [], item: copy } : undefined;
    }
  }
  return outer;
}

/** An item that only names the checkboxes or stories under it, such as `Backend` or `Epic 2`, is their group. */
function ungroup(items: Item[], section: Section, lead: string): Found[] {
  const isGroup = (item: Item): boolean => {
    const inner = innerItems(item);
    if (item.box || inner.length === 0 || hasId(item) || isStorySentence(textOf(item))) return false;
    if (isFormed(item)) return false;
    if (isGroupHeading(textOf(item)) || most(inner, (each) => hasId(each) || isStorySentence(textOf(each))))
      return true;
    return !item.number && wordCount(item.text) <= 3 && most(inner, (each) => each.box);
  };
  const found: Found[] = [];
  let run: Found | undefined;
  for (const item of items) {
    if (isGroup(item)) {
      for (const list of ungroup(innerItems(item), section, textOf(item))) found.push(list);
      run = undefined;
    } else if (
      item.text !== "" &&
      (item.box || !fieldNamed(namedOf(item.text)?.name ?? "") || kindOf(namedOf(item.text)?.name ?? ""))
    ) {
      if (!run) {
        run = { items: [], section, lead };
        found.push(run);
      }
      run.items.push(item);
    }
  }
  return found;
}
