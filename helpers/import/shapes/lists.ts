// What the shapes that read list items share: finding the lists, and making passages of their items.
import { most } from "../collections.ts";
import type { Markdown } from "../read/document.ts";
import { ancestorsOf, type Block, hasCheckbox, isHeading, isItem } from "../read/outline.ts";
import type { Passage } from "../story/from-blocks.ts";
import { seriesTest } from "../story/label.ts";
import { fold } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { isAside, namesBacklog, namesGroup } from "../words/headings.ts";
import { isDeclaration } from "../words/trackers.ts";
import { namesCriteria } from "./sections.ts";

export interface List {
  items: Block[];
  /** The line, item or heading that stands right over it, and then those further out. */
  over: Block[];
}

/** The lists that stand right in a section, with an item that only groups others replaced by the list in it. */
export function listsIn(holder: Block): List[] {
  const around = [holder, ...ancestorsOf(holder)];
  const lists: List[][] = [];
  let open: List | undefined;
  for (const [at, block] of holder.children.entries()) {
    if (isNoWork(block)) continue;
    const previous = holder.children[at - 1];
    // Markdown joins a list under a lead-in and the checklist after it into one list.
    const startsChecklist = open?.over[0]?.kind === "text" && hasCheckbox(block) && !open.items[0]?.box;
    if (!isItem(block) || isGroup(block) || startsChecklist) open = undefined;
    if (isHeading(block) || isGroup(block)) lists.push(listsIn(block));
    else if (open) open.items.push(block);
    else if (isItem(block)) {
      const hasLeadIn = previous?.kind === "text" && /[:：]$|^\*\*.*\*\*$/.test(previous.text);
      open = { items: [block], over: hasLeadIn ? [previous, ...around] : around };
      lists.push([open]);
    }
  }
  return lists.flat();
}

/** `- [ ] ...` has nothing to build, and neither has an issue template's `- [x] I searched for duplicates`. */
const isNoWork = (block: Block): boolean =>
  isItem(block) &&
  block.children.length === 0 &&
  (/^[\p{P}\s]*$/u.test(block.plain) || (hasCheckbox(block) && isDeclaration(block.plain)));

/** `- Backend` over checkboxes, or `- [ ] Phase 1` over anything. */
function isGroup(block: Block): boolean {
  const { label, box, number, children } = block;
  if (label?.kind === "group" && label.id) return children.some(isItem);
  return !box && !label?.id && !number && children.some(hasCheckbox) && !namesCriteria(block);
}

/** The lists that are neither about the work, as goals, risks and criteria are, nor a summary of the headings. */
export function listsOfWork(lists: List[], { headings }: Markdown): List[] {
  const keysOf = ({ label, plain }: Block): string[] =>
    [fold(label?.id ? label.rest : plain), label?.style === "number" ? "" : fold(label?.id ?? "")].filter(Boolean);
  const headed = new Set(headings.flatMap(keysOf));
  const isRepeat = (item: Block): boolean => keysOf(item).some((key) => headed.has(key));
  const isAbout = ({ depth, plain, label }: Block): boolean =>
    depth !== 1 && (isAside(plain) || fieldOf(label?.style === "number" ? label.rest : plain) === "criteria");
  return lists.filter(({ items, over }) => !over.some(isAbout) && !most(items, isRepeat));
}

export function isUnderBacklog({ over }: List): boolean {
  return over.some(({ plain }) => namesBacklog(plain)) || namesGroup(over[0]?.plain ?? "");
}

export function passagesOf(lists: readonly List[]): Passage[] {
  const inSeries = seriesTest(lists.flatMap(({ items }) => items.map(({ label }) => label)));
  return lists.flatMap(({ items, over: [nearest] }) => {
    const name = nearest?.plain.slice(0, 200) ?? "";
    const saysNoMore = nearest && isHeading(nearest) && (nearest.depth === 1 || namesGroup(name) || namesBacklog(name));
    const context = lists.length > 1 && !saysNoMore ? name : undefined;
    return items.map((opener, at): Passage => {
      const { label, number, children } = opener;
      // Every item may be typed as `1.`, and the reader still sees them counted.
      const counted = number && number === items[0]?.number ? String(Number(number) + at) : number;
      const isLabelled = label !== undefined && label.rest !== "" && inSeries(label);
      return { opener, isLabelled, number: counted, context, body: [...children] };
    });
  });
}
