// A list with no checkboxes: its items are stories by their own form, or by the heading over them.
import { most } from "../collections.ts";
import { type Block, hasCheckbox, isItem, sourceOf } from "../read/outline.ts";
import { partsOf } from "../story/parts.ts";
import { namesBacklog, namesPlan } from "../words/headings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { isUnderBacklog, type List, listsIn, listsOfWork, passagesOf } from "./lists.ts";
import { namesCriteria } from "./sections.ts";
import { likely, loose, markdownShape, marked, possible, type Verdict } from "./shape.ts";

/** The first rule that any list meets gives the stories. Any manual has lists, so a weak sign needs much of the text. */
const RULES: readonly (Verdict & { leastShare: number; holds(list: List): boolean })[] = [
  {
    ...marked("the items have ids, criteria or a story's sentence"),
    leastShare: 0,
    holds: ({ items }) => most(items, isStory),
  },
  {
    ...likely("the items are a plan's tasks or steps"),
    leastShare: 0.2,
    holds: (list) => isUnderBacklog(list) || isPlanOfSteps(list),
  },
  {
    ...likely("the items stand under a name for tasks"),
    leastShare: 0,
    holds: ({ over: [nearest] }) => namesBacklog(nearest?.plain ?? ""),
  },
  {
    ...likely("the items have codes or lists of their own"),
    leastShare: 0.5,
    holds: ({ items }) => most(items, isStructured),
  },
  { ...loose("the file is mostly a list"), leastShare: 0.6, holds: ({ over }) => over.every(({ depth }) => depth < 2) },
  { ...possible("nothing marks the items as stories"), leastShare: 0, holds: () => true },
];

export const list = markdownShape("list", "an item of a list", (markdown) => {
  const unboxed = listsIn(markdown.root).filter(({ items }) => !items.some(hasCheckbox));
  const lists = listsOfWork(unboxed, markdown);
  const whole = sourceOf(markdown.root.children).length;
  for (const { fit, reason, leastShare, holds } of RULES) {
    const chosen = withSequels(lists, holds);
    const size = chosen.reduce((sum, { items }) => sum + sourceOf(items).length, 0);
    if (size > whole * leastShare) return { fit, reason, passages: passagesOf(chosen) };
  }
  return undefined;
});

function isStory(item: Block): boolean {
  const { id, kind, rest = item.plain } = item.label ?? {};
  return (id !== undefined && kind === "story") || isStorySentence(rest) || namesCriteria(item);
}

/** It has a code such as `WEB-4`, or a list of its own under a name. */
function isStructured({ label, children }: Block): boolean {
  const hasNamedList = partsOf(children).some(({ opener, blocks }) => opener && blocks.some(isItem));
  return hasNamedList || (label?.style === "code" && !label.kind);
}

/** The numbered steps of a plan. A guide's steps have no plan over them. */
function isPlanOfSteps({ items, over }: List): boolean {
  const namesWork = /\b(?:steps|work|plan|implementation|changes)\b/i.test(over[0]?.plain ?? "");
  return items[0]?.number !== undefined && namesWork && over.some(({ plain }) => namesPlan(plain));
}

/** A list that carries on the numbering belongs too. One that gives the same ids again, as an order of work, does not. */
function withSequels(lists: List[], holds: (list: List) => boolean): List[] {
  const seen = new Set<string | undefined>();
  let next = Number.NaN;
  return lists.filter((each) => {
    const ids = each.items.filter(({ label }) => label?.style === "code").map(({ label }) => label?.id);
    if (most(ids, (id) => seen.has(id)) || !(holds(each) || Number(each.items[0]?.number) === next)) return false;
    next = Number(each.items.at(-1)?.number) + 1;
    for (const id of ids) seen.add(id);
    return true;
  });
}
