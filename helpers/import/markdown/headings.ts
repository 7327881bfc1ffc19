// Stories that are headings: a series with ids, or headings whose sections all have a story's form.
import { best, groupBy, most } from "../collections.ts";
import type { Draft, Remark } from "../draft.ts";
import { idKey, type Label, labelOf, numberOf } from "../label.ts";
import { fold } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { isAsideHeading, isStorySentence, type Kind, kindOf } from "../words/kinds.ts";
import { type Body, readBody } from "./body.ts";
import { plain } from "./inline.ts";
import { partsOf } from "./parts.ts";
import { type Candidate, isGroupHeading, storyOf, unstruck } from "./story.ts";
import { ancestorsOf, listsIn, type Section, sectionsIn } from "./tree.ts";

interface Member {
  section: Section;
  label?: Label;
  body: Body;
}

interface Series {
  members: Member[];
  strength: number;
}

export function headingStories(root: Section): Candidate | undefined {
  const sections = sectionsIn(root).filter(({ depth }) => depth > 0);
  const labels = new Map(sections.map((section) => [section, labelOf(unstruck(section.heading))]));
  const containers = containersIn(sections, labels);
  const eligible = sections.filter((section) => !containers.has(section));
  const all = [...groupBy(eligible, (section) => seriesKey(section, labels.get(section))).values()].map(
    (group): Series => {
      const members = outermost(group).map((section) => ({
        section,
        label: labels.get(section),
        body: readBody(partsOf(section.blocks, section.sections)),
      }));
      return judge(members);
    },
  );

  // Of a series inside another, the outer is the stories and the inner their steps.
  const usable = all.filter(({ strength }) => strength > 0);
  const strengthAt = new Map(
    usable.flatMap(({ members, strength }) => members.map(({ section }) => [section, strength])),
  );
  const isInner = ({ section }: Member): boolean =>
    ancestorsOf(section).some((outer) => (strengthAt.get(outer) ?? 0) >= 2);
  const outer = usable.filter(({ members }) => !most(members, isInner));
  const main = best(outer, ({ strength, members }) => strength * 1e6 + members.length);
  if (!main) return undefined;

  // `BUG-1` may stand beside `US-1`, and so may a story whose heading lacks an id.
  const siblings = new Set(main.members.map(({ section }) => section.parent));
  const joins = ({ section, label, body }: Member, series: Series): boolean =>
    series === main ||
    (section.depth === main.members[0]?.section.depth &&
      kindOf(label?.word ?? "") !== "aside" &&
      (series.strength >= 3 || (siblings.has(section.parent) && body.formed)));
  const chosen = new Map(
    all.flatMap((series) =>
      series.members.filter((member) => joins(member, series)).map((member) => [member.section, member]),
    ),
  );
  const members = withoutSummaries(
    outermost(sections.filter((section) => chosen.has(section))).flatMap((section) => chosen.get(section) ?? []),
  );

  const remarks: Remark[] = [];
  const drafts = members.map(({ section, label, body }): Draft => {
    const labelled = label !== undefined && (label.id !== undefined || main.members[0]?.label?.word === label.word);
    return storyOf({ text: section.heading, box: section.box, labelled, section: section.parent }, body, remarks);
  });
  const inner = members.flatMap(({ section }) => sectionsIn(section));
  return { format: "a heading for each story", strength: main.strength, drafts, remarks, sections: inner };
}

function seriesKey(section: Section, label: Label | undefined): string | undefined {
  if (label?.style === "number") return `number ${section.depth}`;
  if (label?.style === "code") return `code ${fold(/^\p{L}*/u.exec(label.word)?.[0] ?? "")}`;
  if (label?.id || (label && kindOf(label.word))) return `${label.style} ${fold(label.word)}`;
  const isPart = fieldNamed(section.heading) !== undefined || isAsideHeading(section.heading);
  return isPart || isGroupHeading(section.heading) ? undefined : `plain ${section.depth}`;
}

function outermost(sections: Section[]): Section[] {
  const all = new Set(sections);
  return sections.filter((section) => !ancestorsOf(section).some((outer) => all.has(outer)));
}

/** Sections, such as epics, that hold stories and so are none. */
function containersIn(sections: Section[], labels: Map<Section, Label | undefined>): Set<Section> {
  const containers = new Set<Section>();
  const kindAt = (section: Section): Kind | undefined => kindOf(labels.get(section)?.word ?? "");
  const ownForm = new Map<Section, boolean>();
  const hasOwnForm = (section: Section): boolean => {
    const named = section.sections.filter((inner) => fieldNamed(inner.heading)?.meaning === "criteria");
    const formed = ownForm.get(section) ?? readBody(partsOf(section.blocks, named)).formed;
    ownForm.set(section, formed);
    return formed;
  };
  for (const section of sections) {
    const [label, kind] = [labels.get(section), kindAt(section)];
    if (kind === "part" || kind === "aside" || (!label && fieldNamed(section.heading))) continue;
    const numbered = label?.id !== undefined || kind !== undefined;
    const formed = hasOwnForm(section) && (numbered || readBody(partsOf(section.blocks)).draft.status === undefined);
    if (!numbered && !formed) continue;
    for (const outer of ancestorsOf(section).filter(({ depth }) => depth > 0)) {
      const outerLabel = labels.get(outer);
      // A story keeps its numbered steps. Anything else gives way to what is numbered or formed inside it.
      const isStory = kindAt(outer) === "story" || (outerLabel?.style === "code" && kindAt(outer) !== "group");
      const extendsNumber = numberOf(label?.id ?? "").startsWith(`${numberOf(outerLabel?.id ?? "")}.`);
      const keeps = isStory
        ? hasOwnForm(outer) || !(formed && (extendsNumber || label?.style === "code"))
        : hasOwnForm(outer) && outer.depth > 1 && !formed && kindAt(outer) !== "group";
      const yields =
        formed || kind === "story" || kind === "feature" || label?.style === "code" || extendsNumber || !outerLabel;
      if (!keeps && yields) containers.add(outer);
    }
  }
  return containers;
}

function judge(all: Member[]): Series {
  const label = all[0]?.label;
  const kind = kindOf(label?.word ?? "");
  const isFormed = ({ body, section }: Member): boolean =>
    body.formed ||
    section.box !== undefined ||
    (isStorySentence(section.heading) && body.criteriaName !== undefined && !/(?:\.\.\.|…)$/.test(section.heading));
  const names = groupBy(all, ({ body }) => body.criteriaName || undefined);
  const sharesName = ({ body }: Member): boolean => (names.get(body.criteriaName ?? "")?.length ?? 0) > 1;
  const isChecked = (member: Member): boolean => member.body.boxes > 0;
  const series = (strength: number, members: Member[] = all): Series => ({ members, strength });

  if (!label || label.style === "number" || (label.style === "prefix" && !kind)) {
    // With no telling label, each heading must show for itself that it is a story.
    const described = (member: Member): boolean => isChecked(member) && member.section.blocks[0]?.type === "paragraph";
    const members = all.filter(
      (member) => isFormed(member) || ((described(member) || sharesName(member)) && !listsOwnIds(member)),
    );
    const peers = new Set(members.map(({ section }) => section.parent));
    const numbered = label
      ? all.filter(({ section }) => peers.has(section.parent) && !isAsideHeading(section.heading))
      : members;
    const kept = members.length * 3 >= numbered.length * 2 ? numbered : members;
    if (members.some(({ section }) => section.depth === 1) && members.length === 1) return series(0);
    if (most(members, isFormed))
      return series(members.length > 1 || members[0]?.body.criteriaName !== undefined ? 2.5 : 0, kept);
    const checked = all.filter(isChecked);
    if (members.length > 1 && members.every(isChecked) && members.length * 4 > checked.length * 3)
      return series(2.5, kept);
    const hasCode = ({ section }: Member): boolean => section.blocks.some((block) => block.type === "code");
    if (
      members.length > 1 &&
      most(all, sharesName) &&
      !most(all, hasCode) &&
      !/^\d+\.\d+\.\d/.test(label?.id ?? "") &&
      (label ||
        most(
          members,
          ({ section }) => section.blocks[0]?.type === "paragraph" && partsOf(section.blocks)[0]?.name === "",
        ))
    )
      return series(1.5, kept);
    const underStories = all.filter(
      ({ section }) => kindOf(section.parent?.heading ?? "") === "story" && section.sections.length === 0,
    );
    return series(
      most(underStories, ({ section }) => section.blocks[0]?.type !== "list" || (label && !itemsHaveBoxes(section))) &&
        underStories.length > 1
        ? 1.5
        : 0,
      underStories.length > 0 ? underStories : all,
    );
  }
  if (kind === "group")
    return series(
      most(
        all,
        ({ body }) => body.formed && body.criteriaName && fieldNamed(body.criteriaName)?.meaning === "criteria",
      ) && !most(all, listsOwnIds)
        ? 2.5
        : 0,
    );
  if (most(all, listsOwnIds) && label.style !== "code") return series(0);
  if (kind === "aside")
    return series(
      most(all, ({ body }) => body.formed && body.criteriaName !== undefined && !!fieldNamed(body.criteriaName))
        ? 2.2
        : 0,
    );
  if (kind === "part")
    return series(
      all.length > 1 &&
        most(all, (member) => isChecked(member) || fieldNamed(member.body.criteriaName ?? "")?.meaning === "criteria")
        ? 2.1
        : 0,
    );
  if (most(all, (member) => isFormed(member) || isChecked(member))) return series(all.length > 1 || kind ? 3 : 2);
  if (label.style === "prefix") return series(all.length > 1 ? 1.5 : 0);
  return series(kind === "story" ? 2.5 : all.length > 1 ? 1.5 : 0);
}

const itemsHaveBoxes = (section: Section): boolean =>
  listsIn(section.blocks).some((list) => list.items.some((item) => item.box));

/** Its checkboxes have ids of their own, such as `T004`, which makes them the stories and it their group. */
function listsOwnIds({ section, label, body }: Member): boolean {
  if (fieldNamed(body.criteriaName ?? "")?.meaning === "criteria") return false;
  const items = sectionsIn(section).flatMap(({ blocks }) => listsIn(blocks).flatMap((list) => list.items));
  return most(items, (item) => {
    const own = labelOf(plain(item.text.slice(0, 200)));
    if (!own?.id || kindOf(own.word) === "part" || kindOf(own.word) === "aside") return false;
    const isPart = own.style === "number" || numberOf(own.id).startsWith(`${numberOf(label?.id ?? "")}.`);
    return item.box
      ? !isPart || !label || label.style === "number" || kindOf(label.word) === "group"
      : kindOf(own.word) === "story" && !isPart;
  });
}

/** A story that is headed twice, in a summary and in full, counts once. */
function withoutSummaries(members: Member[]): Member[] {
  const weight = ({ body }: Member): number =>
    body.draft.criteria.length * 1e6 + body.draft.description.join("").length;
  const dropped = new Set<Member>();
  for (const namesakes of groupBy(members, ({ label }) => label?.id && idKey(label.id)).values()) {
    const full = best(namesakes, weight);
    for (const member of namesakes) {
      const sameTitle = fold(member.label?.rest ?? "") === fold(full?.label?.rest ?? "") && member.label?.rest !== "";
      const bare = member.body.draft.criteria.length === 0;
      const unique = member.label?.style === "code" || numberOf(member.label?.id ?? "").includes(".");
      if (member !== full && bare && (sameTitle || (unique && full?.body.formed && !member.body.formed)))
        dropped.add(member);
    }
  }
  return members.filter((member) => !dropped.has(member));
}
