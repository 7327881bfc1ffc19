// Stories that are headings: a series with ids, or headings whose sections all have a story's form.
import { best, groupBy, most } from "../collections.ts";
import type { Remark } from "../draft.ts";
import { idKey, type Label, labelOf } from "../label.ts";
import { MAX_STORIES, tooManyStories } from "../limits.ts";
import { fold } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";
import { isAsideHeading, kindOf } from "../words/kinds.ts";
import { readBody } from "./body.ts";
import { containersIn } from "./containers.ts";
import { partsOf } from "./parts.ts";
import { isAside, judge, type Member, type Series } from "./series.ts";
import { type Candidate, isGroupHeading, STRENGTH, storyOf, unstruck } from "./story.ts";
import { ancestorsOf, type Section, sectionsIn } from "./tree.ts";

// Room for ten subheadings a story.
const MOST_HEADINGS = MAX_STORIES * 11;

export function headingStories(root: Section): Candidate | undefined {
  const sections = sectionsIn(root).slice(1);
  if (sections.length > MOST_HEADINGS) throw tooManyStories();
  const labels = new Map(sections.map((section) => [section, labelOf(unstruck(section.heading))]));
  const containers = containersIn(labels);
  const groups = groupBy(labels, ([section, label]) =>
    containers.has(section) ? undefined : seriesKey(section, label),
  );
  const all = [...groups.values()].map((group) =>
    judge(
      outermost(group.map(([section]) => section)).map((section) => ({
        section,
        label: labels.get(section),
        body: readBody(partsOf(section.blocks, section.sections)),
      })),
    ),
  );
  const main = mainSeries(all);
  if (!main) return undefined;

  const chosen = new Map(companyOf(main, all).map((member) => [member.section, member]));
  const inOrder = outermost(sections.filter((section) => chosen.has(section)));
  const members = withoutSummaries(inOrder.flatMap((section) => chosen.get(section) ?? []));
  const remarks: Remark[] = [];
  const drafts = members.map(({ section, label, body }) => {
    const labelled = label !== undefined && (label.id !== undefined || kindOf(label.word) !== undefined);
    return storyOf({ text: section.heading, box: section.box, labelled, section: section.parent }, body, remarks);
  });
  const used = members.flatMap(({ section }) => sectionsIn(section));
  return { format: "a heading for each story", strength: main.strength, drafts, remarks, sections: used };
}

function seriesKey(section: Section, label: Label | undefined): string | undefined {
  if (label?.style === "number") return `number ${section.depth}`;
  if (label?.style === "code") return `code ${fold(/^\p{L}*/u.exec(label.word)?.[0] ?? "")}`;
  if (label && (label.id || kindOf(label.word))) return `${label.style} ${fold(label.word)}`;
  const isPart = fieldNamed(section.heading) !== undefined || isAsideHeading(section.heading);
  return isPart || isGroupHeading(section.heading) ? undefined : `plain ${section.depth}`;
}

function outermost(sections: Section[]): Section[] {
  const all = new Set(sections);
  return sections.filter((section) => !ancestorsOf(section).some((outer) => all.has(outer)));
}

/** The surest series that is not the steps of another. */
function mainSeries(all: Series[]): Series | undefined {
  const firm = all.filter(({ strength }) => strength >= STRENGTH.ticked);
  const stories = new Set(firm.flatMap(({ members }) => members.map(({ section }) => section)));
  const isStep = ({ section }: Member): boolean => ancestorsOf(section).some((outer) => stories.has(outer));
  const outer = all.filter(({ members, strength }) => strength > STRENGTH.none && !most(members, isStep));
  return best(outer, ({ strength, members }) => strength * MOST_HEADINGS + members.length);
}

/** `BUG-1` may stand beside `US-1`, and so may a story whose heading lacks an id. */
function companyOf(main: Series, all: Series[]): Member[] {
  const parents = new Set(main.members.map(({ section }) => section.parent));
  const [first] = main.members;
  const belongs = ({ section, label, body }: Member, { strength }: Series): boolean => {
    const kind = kindOf(label?.word ?? "");
    if (section.depth !== first?.section.depth || kind === "aside" || kind === "group") return false;
    if (kind !== "story" && isAside({ section }) && !parents.has(section.parent)) return false;
    const isAlike = label?.style === "code" && first.label?.style === "code";
    return (
      strength === STRENGTH.certain ||
      (isAlike && body.criteriaName !== undefined) ||
      (parents.has(section.parent) && (body.formed || isAlike))
    );
  };
  return all.flatMap((series) => series.members.filter((member) => series === main || belongs(member, series)));
}

/** A story that is headed twice, in a summary and in full, counts once. */
function withoutSummaries(members: Member[]): Member[] {
  const weight = ({ body }: Member): number =>
    body.draft.criteria.length * 1e7 + body.draft.description.join("").length;
  const dropped = new Set<Member>();
  for (const namesakes of groupBy(members, ({ label }) => label?.id && idKey(label.id)).values()) {
    const full = best(namesakes, weight);
    for (const member of namesakes.filter((each) => each !== full)) {
      const { label, body } = member;
      const sameTitle = label?.rest !== "" && fold(label?.rest ?? "") === fold(full?.label?.rest ?? "");
      // `Story 1` may start again in each epic, where `US-1` and `Story 1.1` do not.
      const isUnique = label?.style === "code" || label?.id?.includes(".");
      const isSketch = !body.formed && full?.body.formed;
      if ((sameTitle && (isSketch || body.draft.criteria.length === 0)) || (isUnique && isSketch)) dropped.add(member);
    }
  }
  return members.filter((member) => !dropped.has(member));
}
