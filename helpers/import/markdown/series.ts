// Judges whether headings that belong together are stories.
import { groupBy, most } from "../collections.ts";
import { type Label, labelOf, numberOf } from "../label.ts";
import { wordCount } from "../strings.ts";
import { exactKindOf, isAsideHeading, isStorySentence, kindOf, namesPlan } from "../words/kinds.ts";
import type { Body } from "./body.ts";
import { plain } from "./inline.ts";
import { STRENGTH } from "./story.ts";
import { ancestorsOf, listsIn, type Section, sectionsIn } from "./tree.ts";

export interface Member {
  section: Section;
  label?: Label;
  body: Body;
}

export interface Series {
  members: Member[];
  strength: number;
}

const hasBoxes = ({ body }: Member): boolean => body.boxes > 0;
const namesCriteria = ({ body }: Member): boolean => body.namesCriteria;
const opensWithText = ({ section }: Member): boolean => section.blocks[0]?.type === "paragraph";

/** Text and then checkboxes. Under one word, such as `Backend`, the checkboxes are the stories. */
function isDescribed(member: Member): boolean {
  return hasBoxes(member) && opensWithText(member) && wordCount(member.section.heading) > 1;
}

function isFormed({ body, section, label }: Member): boolean {
  // `As a visitor, I want…` opens the sentences listed under it, and is not one itself.
  const isSentence = isStorySentence(label?.rest ?? section.heading) && !/(?:\.\.\.|…|:)$/.test(section.heading);
  return body.formed || section.box !== undefined || isSentence;
}

export function judge(members: Member[]): Series {
  const label = members[0]?.label;
  if (!label || label.style === "number" || (label.style === "prefix" && !kindOf(label.word))) {
    return judgeUnlabelled(members);
  }
  const strength = strengthOfLabelled(members, label);
  // Requirements may have ids and criteria too, and are the backlog only where there are no stories.
  const givesWay = kindOf(label.word) !== "story" && most(members, isAside);
  return { members, strength: givesWay ? Math.min(strength, STRENGTH.checkable) : strength };
}

export function isAside({ section }: Pick<Member, "section">): boolean {
  return ancestorsOf(section).some(({ depth, heading }) => depth > 1 && isAsideHeading(heading));
}

function strengthOfLabelled(members: Member[], label: Label): number {
  const kind = kindOf(label.word);
  const several = members.length > 1;
  if (!several && members[0]?.section.depth === 1) return STRENGTH.none;
  if (most(members, listsOwnIds) && (label.style !== "code" || kind === "group")) return STRENGTH.none;
  if (/^(?:nfr?|rnf)\b/i.test(label.word)) return STRENGTH.none;
  if (kind === "group" || kind === "aside") return most(members, namesCriteria) ? STRENGTH.checkable : STRENGTH.none;
  if (kind === "part") {
    if (!several) return STRENGTH.none;
    if (most(members, hasBoxes) || most(members, namesCriteria)) return STRENGTH.checkable;
    // A guide has numbered steps too, but no plan over them.
    const isPlanned = ({ section, label }: Member): boolean =>
      label?.style === "word" &&
      !isAside({ section }) &&
      ancestorsOf(section).some(({ heading }) => namesPlan(heading));
    return most(members, isPlanned) ? STRENGTH.regular : STRENGTH.none;
  }
  if (most(members, (member) => isFormed(member) || hasBoxes(member))) {
    return several || kind ? STRENGTH.certain : STRENGTH.ticked;
  }
  if (kind === "story" && label.id) return STRENGTH.formed;
  // Under an unknown word, numbered headings over plain prose are most likely chapters.
  const isChapters = label.style === "word" && !kind && !most(members, ({ body }) => body.criteriaName !== undefined);
  return several && !isChapters ? STRENGTH.regular : STRENGTH.none;
}

/** `2.1 Login` could head any chapter, so each such heading must show for itself that it is a story. */
function judgeUnlabelled(all: Member[]): Series {
  const names = groupBy(all, ({ body }) => body.criteriaName || undefined);
  const sharesName = ({ body }: Member): boolean => (names.get(body.criteriaName ?? "")?.length ?? 0) > 1;
  const likely = all.filter(
    (member) => (isFormed(member) || sharesName(member) || isDescribed(member)) && !listsOwnIds(member),
  );
  const numbered = all[0]?.label !== undefined;
  const announced = all.filter(isAnnounced);
  // Where most numbered sections under one heading are stories, the sketchier ones are too.
  const parents = new Set(likely.map(({ section }) => section.parent));
  const peers = (numbered ? all : announced).filter(
    ({ section }) => parents.has(section.parent) && !isAsideHeading(section.heading),
  );
  const members = peers.length > likely.length && likely.length * 3 >= peers.length * 2 ? peers : likely;

  const several = likely.length > 1;
  if (most(likely, isFormed) && (several || likely.every(standsAlone))) {
    return { members, strength: STRENGTH.formed };
  }
  if (several && likely.every(hasBoxes) && likely.length * 4 > all.filter(hasBoxes).length * 3) {
    return { members, strength: STRENGTH.formed };
  }
  if (several && most(all, sharesName) && most(likely, statesConditions) && (numbered || most(likely, opensWithText))) {
    return { members, strength: STRENGTH.regular };
  }
  const fits =
    announced.length > 1 && most(announced, (member) => opensWithText(member) || (numbered && !hasBoxes(member)));
  return fits ? { members: announced, strength: STRENGTH.regular } : { members: all, strength: STRENGTH.none };
}

/** Right under a title such as `Backlog`, a heading over a list is more likely the group of its items. */
function isAnnounced({ section: { parent, blocks, sections } }: Member): boolean {
  if (parent?.depth !== 1) return kindOf(parent?.heading ?? "") === "story";
  return (
    exactKindOf(parent.heading) === "story" && sections.length === 0 && blocks.every(({ type }) => type === "paragraph")
  );
}

/** With no likeness to go by, one heading needs criteria that are plainly called so. */
function standsAlone({ section, body }: Member): boolean {
  return section.depth > 1 && body.namesCriteria && wordCount(body.criteriaName ?? "") > 1;
}

/** Sentences, where a manual lists parameters, a changelog versions and a recipe amounts. */
function statesConditions({ body, section, label }: Member): boolean {
  const hasCode = section.blocks.some((block) => block.type === "code");
  const isTitled = /^\p{L}/u.test(label?.rest ?? section.heading) && !/\w\(/.test(section.heading);
  return isTitled && !hasCode && most(body.draft.criteria, (text) => /^\p{L}/u.test(text) && wordCount(text) >= 3);
}

/** Its items have ids of their own, such as `T004`, which makes them the stories and it their group. */
function listsOwnIds({ section, label, body }: Member): boolean {
  if (body.namesCriteria) return false;
  const items = sectionsIn(section).flatMap(({ blocks }) => listsIn(blocks).flatMap((list) => list.items));
  const isNamedStory = label !== undefined && label.style !== "number" && kindOf(label.word) !== "group";
  return most(items, (item) => {
    const text = plain(item.text.slice(0, 200));
    const own = labelOf(text);
    const kind = kindOf(own?.word ?? "");
    if (isStorySentence(own?.id ? own.rest : text)) return items.length > 1 && kindOf(label?.word ?? "") !== "story";
    if (!own?.id || kind === "part" || kind === "aside") return false;
    const isStep = own.style === "number" || numberOf(own.id).startsWith(`${numberOf(label?.id ?? "")}.`);
    return item.box ? !(isStep && isNamedStory) : kind === "story" && !(isStep && isNamedStory);
  });
}
