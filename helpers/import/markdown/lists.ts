// Stories that are the items of lists. Each list is judged as a whole, and the lists of the surest kind are taken.
import { best, groupBy, most } from "../collections.ts";
import type { Draft, Remark } from "../draft.ts";
import { labelOf, seriesTest } from "../label.ts";
import { MAX_STORIES, tooManyStories } from "../limits.ts";
import { wordCount } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { exactKindOf, isAsideHeading, isStorySentence, kindOf } from "../words/kinds.ts";
import { readBody } from "./body.ts";
import { namedOf, plain } from "./inline.ts";
import { partsOf } from "./parts.ts";
import { type Candidate, isGroupHeading, STRENGTH, storyOf, unstruck } from "./story.ts";
import { ancestorsOf, type Block, type Item, listsIn, type Section, sectionsIn } from "./tree.ts";

interface Found {
  items: Item[];
  section: Section;
  /** The line that introduces the list. */
  lead: string;
}

const textOf = (item: Item): string => unstruck(plain(item.text.slice(0, 400)));
const innerItems = (item: Item): Item[] => listsIn(item.blocks).flatMap((list) => list.items);
const headingsOver = ({ section, lead }: Found): string[] => [
  lead,
  section.heading,
  ...ancestorsOf(section).map(({ heading }) => heading),
];

function hasId(item: Item): boolean {
  const label = labelOf(textOf(item));
  const kind = label && kindOf(label.word);
  if (!label?.id || kind === "aside" || kind === "part" || kind === "group") return false;
  return kind === "story" || (label.style === "code" && (item.box !== undefined || label.word.endsWith("-")));
}

/** It has named criteria, or is a story's sentence. */
function isFormed(item: Item): boolean {
  const text = textOf(item);
  const sentence = labelOf(text)?.rest ?? text;
  if (isStorySentence(text) || isStorySentence(sentence) || /^(?:an? |the )?users? can /i.test(sentence)) return true;
  return (item.blocks.length > 0 || item.text.includes("\n")) && bodyOf(item).formed;
}

/** Something is listed under a name, such as `**Kriteerit:**`, or ticked off under a number. */
function isStructured(item: Item): boolean {
  return innerItems(item).some(
    (inner) => (item.number && inner.box) || (namedOf(inner.text)?.value === "" && inner.blocks.length > 0),
  );
}

/** A README's `Issues` or `Bugs` says where to report them. */
const isBacklogName = (name: string): boolean => exactKindOf(name) === "story" && !/issue|bug/i.test(name);

/** The numbered steps of a plan. A guide's steps have no plan over them. */
function isPlan(list: Found): boolean {
  const { items, section } = list;
  const namesPlan = (heading: string): boolean =>
    /\b(?:plan|plano|piano|roadmap)\b|план|计划|計画/i.test(heading.slice(0, 100));
  const isSteps = fieldNamed(section.heading.split(" ").at(-1) ?? "")?.meaning === "steps";
  return items[0]?.number !== undefined && (isSteps ? headingsOver(list) : [section.heading]).some(namesPlan);
}

const KINDS: readonly { strength: number; format: string; fits(list: Found): boolean }[] = [
  {
    strength: STRENGTH.formed,
    format: "a list of stories",
    fits: ({ items }) => !items.some((item) => item.box) && most(items, isFormed),
  },
  { strength: STRENGTH.ticked, format: "a checklist", fits: ({ items }) => items.some((item) => item.box) },
  { strength: STRENGTH.ticked, format: "a list with ids", fits: ({ items }) => most(items, hasId) },
  { strength: STRENGTH.regular, format: "a list of stories", fits: ({ items }) => most(items, isStructured) },
  {
    strength: STRENGTH.regular,
    format: "a list",
    fits: ({ section, lead }) => [lead, section.heading].some(isBacklogName),
  },
  {
    strength: STRENGTH.announced,
    format: "a list",
    fits: (list) =>
      headingsOver(list).some((heading) => kindOf(heading) === "story") ||
      isGroupHeading(list.section.heading) ||
      isPlan(list),
  },
];

export function listStories(root: Section): Candidate | undefined {
  const all = sectionsIn(root).flatMap(listsOf);
  const inScope = all.filter(
    (list) => !headingsOver(list).slice(0, -1).some(isAsideHeading) && !most(list.items, isAside),
  );
  const kinds = groupBy(inScope, (list) => KINDS.find((kind) => kind.fits(list)));
  const size = (lists: Found[]): number => lists.reduce((sum, list) => sum + list.items.length, 0);
  // A few strays of a surer kind do not outweigh the document's main list.
  const [kind, chosen] = best(kinds, ([{ strength }, lists]) => 2 ** strength * size(lists)) ?? [
    { strength: STRENGTH.bare, format: "a list" },
    bareLists(root, inScope, all.length),
  ];
  if (chosen.length === 0) return undefined;

  const withIds = chosen.filter((list) => most(list.items, hasId));
  const picked = new Set(size(withIds) * 3 >= size(chosen) * 2 ? withIds : chosen);
  // A board's other columns and a numbering that carries on belong too, whatever their items look like.
  let next = Number.NaN;
  const lists = inScope.filter((list) => {
    const isColumn = !list.lead && statusHeading(list.section) && kind.strength >= STRENGTH.ticked;
    const belongs = picked.has(list) || isColumn || Number(list.items[0]?.number) === next;
    if (belongs) next = Number(list.items.at(-1)?.number) + 1;
    return belongs;
  });
  if (size(lists) > MAX_STORIES) throw tooManyStories();

  const remarks: Remark[] = [];
  const inSeries = seriesTest(lists.flatMap(({ items }) => items.map((item) => labelOf(textOf(item)))));
  const drafts = lists.flatMap(({ items, section }) =>
    items.map((item, at): Draft => {
      const { title, blocks } = splitItem(item);
      const label = labelOf(unstruck(title));
      const labelled = label !== undefined && label.rest !== "" && inSeries(label);
      const draft = storyOf({ text: title, box: item.box, labelled, section }, readBody(partsOf(blocks)), remarks);
      // Every item may be typed as `1.`, and the reader still sees them counted.
      if (item.number) draft.id ??= item.number === items[0]?.number ? String(Number(item.number) + at) : item.number;
      // `As a visitor, I want…` over a list is the start of each item's sentence.
      if (/(?:\.\.\.|…)$/.test(section.heading))
        draft.description.unshift(`${section.heading.slice(0, 200)} ${draft.title}`);
      return draft;
    }),
  );
  const strength = withIds.length === picked.size && kind.strength >= STRENGTH.ticked ? STRENGTH.formed : kind.strength;
  return { format: kind.format, strength, drafts, remarks, sections: lists.map(({ section }) => section) };
}

const statusHeading = (section: Section): boolean => !labelOf(section.heading) && isGroupHeading(section.heading);
const isAside = (item: Item): boolean => {
  const label = labelOf(textOf(item));
  return label?.style === "code" && kindOf(label.word) === "aside" && !item.box;
};

function listsOf(section: Section): Found[] {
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

/** With no other sign, lists are stories only where the document is one list and little else. */
function bareLists(root: Section, lists: Found[], count: number): Found[] {
  const others = sectionsIn(root).flatMap(({ blocks }) => blocks.filter((block) => block.type !== "list"));
  const runsOn = lists.every(
    (list, at) => at === 0 || Number(list.items[0]?.number) === Number(lists[at - 1]?.items.at(-1)?.number) + 1,
  );
  const isBrief =
    others.length <= 1 && others.every((block) => block.type === "paragraph" && wordCount(block.text) <= 20);
  const isVersioned = lists.some((list) => headingsOver(list).some((heading) => /\d\.\d/.test(heading)));
  const isDetailed = lists.every(
    ({ items }) => items.length > 2 && items.every((item) => item.number && innerItems(item).length > 0),
  );
  return lists.length === count && runsOn && (isBrief || isDetailed || lists.length > 1) && !isVersioned ? lists : [];
}

/** The title is the first sentence as typed. A bold opening, or a named line under it, ends it sooner. */
function splitItem(item: Item): { title: string; blocks: Block[] } {
  const lines = item.text.split("\n");
  const wholeLine = /\*\*$/.test(lines[0] ?? "");
  const end = lines.findIndex(
    (line, at) => at > 0 && (wholeLine || namedOf(line) || isStorySentence(line) || /^\*\*/.test(line)),
  );
  let title = lines.slice(0, end < 0 ? undefined : end).join(" ");
  let rest = end < 0 ? "" : lines.slice(end).join("\n");
  const [, bold = "", after = ""] = /^\*\*([^*]{1,200})\*\*(?:(?<=[:：.]\*\*)| ?[:：]| [—–-]) (.+)$/.exec(title) ?? [];
  if (wordCount(labelOf(bold.replace(/[:：.]$/, ""))?.rest ?? bold) > (item.box ? 1 : 0) && wordCount(after) > 2) {
    [title, rest] = [bold, `${after}\n${rest}`.trim()];
  }
  return { title: plain(title), blocks: rest ? [{ type: "paragraph", text: rest }, ...item.blocks] : item.blocks };
}

function bodyOf(item: Item): ReturnType<typeof readBody> {
  return readBody(partsOf(splitItem(item).blocks));
}
