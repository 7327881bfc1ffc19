// Stories that are the items of lists. Each list is judged as a whole, and the lists of the surest kind are taken.
import { best, groupBy, most } from "../collections.ts";
import type { Draft, Remark } from "../draft.ts";
import { labelOf, seriesTest } from "../label.ts";
import { MAX_STORIES } from "../limits.ts";
import { wordCount } from "../strings.ts";
import { fieldNamed, namesAcceptance } from "../words/fields.ts";
import { exactKindOf, isAsideHeading, kindOf, namesPlan } from "../words/kinds.ts";
import { readBody } from "./body.ts";
import { type Found, listsOf } from "./found-lists.ts";
import { hasId, innerItems, isFormed, isStructured, splitItem, textOf } from "./items.ts";
import { partsOf } from "./parts.ts";
import { type Candidate, isGroupHeading, STRENGTH, storyOf, unstruck } from "./story.ts";
import { ancestorsOf, type Item, type Section, sectionsIn } from "./tree.ts";

const headingsOver = ({ section, lead }: Found): string[] => [
  lead,
  section.heading,
  ...ancestorsOf(section).map(({ heading }) => heading),
];

/** A README's `Issues` or `Bugs` says where to report them. */
const isBacklogName = (name: string): boolean => exactKindOf(name) === "story" && !/issue|bug/i.test(name);

const isAcceptance = (heading: string): boolean => namesAcceptance(heading) && !labelOf(heading)?.id;

/** The numbered steps of a plan. A guide's steps have no plan over them. */
function isPlan(list: Found): boolean {
  const { items, section } = list;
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
  const onTopic = all.filter(
    (list) => !headingsOver(list).slice(0, -1).some(isAsideHeading) && !most(list.items, isAside),
  );
  // The criteria that close a plan are no part of its checklist.
  const work = onTopic.filter(({ section: { heading } }) => !isAcceptance(heading));
  const inScope = work.some(({ items }) => items.some((item) => item.box)) ? work : onTopic;
  const kinds = groupBy(inScope, (list) => KINDS.find((kind) => kind.fits(list)));
  const size = (lists: Found[]): number => lists.reduce((sum, list) => sum + list.items.length, 0);
  // A few strays of a surer kind do not outweigh the document's main list.
  const [kind, chosen] = best(kinds, ([{ strength }, lists]) => 2 ** strength * size(lists)) ?? [
    { strength: STRENGTH.bare, format: "a list" },
    bareLists(root, inScope, all.length),
  ];
  if (chosen.length === 0) return undefined;

  // Beside a list with ids, a few checkboxes without are about the plan and no part of it.
  const withIds = chosen.filter((list) => most(list.items, hasId));
  const haveIds = size(withIds) * 3 >= size(chosen) * 2;
  const alike = [...kinds].flatMap(([{ format }, lists]) => (format === kind.format ? lists : []));
  const lists = withCompany(new Set(haveIds ? withIds : chosen.concat(alike)), inScope, haveIds);

  const remarks: Remark[] = [];
  let { strength } = kind;
  // Ids alone, such as `CON-1` and `ALT-1`, may number anything.
  if (haveIds && strength === STRENGTH.ticked) strength = most(lists, isWork) ? STRENGTH.formed : STRENGTH.regular;
  const sections = lists.map(({ section }) => section);
  return { format: kind.format, strength, drafts: draftsOf(lists, remarks), remarks, sections };
}

function isWork(list: Found): boolean {
  const isStory = (name: string = ""): boolean => kindOf(name) === "story";
  return (
    headingsOver(list).some(isStory) || list.items.some((item) => item.box || isStory(labelOf(textOf(item))?.word))
  );
}

const signOf = (item: Item): string | undefined => /^\p{Extended_Pictographic}/u.exec(item.text)?.[0];

/** A board's other columns, more of the ids and a numbering that carries on belong too, whatever their items' form. */
function withCompany(picked: ReadonlySet<Found>, all: Found[], haveIds: boolean): Found[] {
  const seriesOf = ({ items: [first] }: Found): string | undefined => first && labelOf(textOf(first))?.word;
  const series = new Set(haveIds ? [...picked].map(seriesOf) : []);
  const idOf = (item: Item): string | undefined => labelOf(textOf(item))?.id;
  const ids = new Set([...picked].flatMap(({ items }) => items.map(idOf)));
  const isRepeat = (item: Item): boolean => ids.has(idOf(item));
  // A roadmap marks what is open with a sign of its own choosing, where it marks what is done with ✅.
  const signs = new Set([...picked].flatMap(({ items }) => (items.some((item) => item.box) ? items.map(signOf) : [])));
  const hasSameSign = (item: Item): boolean => signOf(item) !== undefined && signs.has(signOf(item));
  let next = Number.NaN;
  return all.filter((list) => {
    const isColumn = !list.lead && !labelOf(list.section.heading) && isGroupHeading(list.section.heading);
    const hasSameIds = series.has(seriesOf(list)) && most(list.items, hasId) && !most(list.items, isRepeat);
    const isAlike = haveIds ? hasSameIds : isColumn || list.items.every(hasSameSign);
    const belongs = picked.has(list) || isAlike || Number(list.items[0]?.number) === next;
    if (belongs) next = Number(list.items.at(-1)?.number) + 1;
    return belongs;
  });
}

function draftsOf(lists: Found[], remarks: Remark[]): Draft[] {
  // One more than the limit is enough for a refusal, should these turn out to be the stories.
  const entries = lists.flatMap((list) => list.items.map((item, at) => ({ list, item, at }))).slice(0, MAX_STORIES + 1);
  const inSeries = seriesTest(entries.map(({ item }) => labelOf(textOf(item))));
  const openings = new Set(entries.map(({ item }) => labelOf(textOf(item))?.word));
  const isPrefixed = openings.size === 1 && kindOf([...openings].join()) === "story";
  return entries.map(({ list: { items, section }, item, at }): Draft => {
    const { title, blocks } = splitItem(item);
    const label = labelOf(unstruck(title));
    const labelled = label !== undefined && label.rest !== "" && (isPrefixed || inSeries(label));
    const draft = storyOf({ text: title, box: item.box, labelled, section }, readBody(partsOf(blocks)), remarks);
    // Every item may be typed as `1.`, and the reader still sees them counted.
    if (item.number) draft.id ??= item.number === items[0]?.number ? String(Number(item.number) + at) : item.number;
    // `As a visitor, I want…` over a list is the start of each item's sentence.
    if (section.heading.length < 200 && /(?:\.\.\.|…)$/.test(section.heading)) {
      draft.description.unshift(`${section.heading} ${draft.title}`);
    }
    return draft;
  });
}

const isAside = (item: Item): boolean => {
  const label = labelOf(textOf(item));
  return label?.style === "code" && kindOf(label.word) === "aside" && !item.box;
};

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
