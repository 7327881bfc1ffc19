// `### US-001: Log in`, `## Task 2`, `### Step 3: Pay`, `### 1. Show the basket`.
import { groupBy, most } from "../collections.ts";
import { ancestorsOf, type Block, hasCheckbox, isItem, outermost, walk } from "../read/outline.ts";
import { idKey } from "../story/label.ts";
import { fold, wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { namesBacklog, namesPlan, roleOfHeading } from "../words/headings.ts";
import { groupsStories, hasCheckboxes, isFormed, isUnder, namesCriteria, passageOf } from "./sections.ts";
import { byFit, likely, loose, markdownShape, marked, possible, type Verdict } from "./shape.ts";

/** Of two series that fit equally well, the one with the earlier type of label is taken. */
const TYPES = ["story", "code", "word", "requirement", "step", "number"];
const typeOf = ({ label }: Block): string => label?.kind ?? label?.style ?? "";

const CHAPTERS = possible("the headings look like chapters");

const isInPlan = (heading: Block): boolean =>
  ancestorsOf(heading).some(({ plain }) => namesPlan(plain) || namesBacklog(plain));

export const numberedHeadings = markdownShape("numbered-headings", "a heading with an id", ({ headings }) => {
  const all = TYPES.flatMap((type) => seriesIn(headings, type));
  const [main] = all.map((members) => ({ members, ...fitOf(members) })).sort(byFit);
  return main && { ...main, passages: withoutSummaries(withCompany(main.members, headings)).map(passageOf) };
});

function seriesIn(headings: Block[], type: string): Block[][] {
  // What is numbered inside a story, or inside a phase with criteria of its own, is its steps.
  const isWhole = (each: Block): unknown => type !== "story" && each.label?.id && namesCriteria(each);
  const work = new Set(headings.filter((each) => typeOf(each) === "story" || isWhole(each)));
  const isStep = (heading: Block): boolean => ancestorsOf(heading).some((outer) => work.has(outer));
  const own = headings.filter((each) => typeOf(each) === type && !isStep(each));
  const series = groupBy(own, ({ label, depth }) =>
    type === "number" || type === "code" ? depth : fold(label?.word ?? ""),
  );
  return [...series.values()].map(outermost).sort((a, b) => b.length - a.length);
}

function fitOf(members: Block[]): Verdict {
  const type = typeOf(members[0] as Block);
  const mostly = (test: (member: Block) => unknown): boolean => most(members, test);
  if (mostly(groupsStories)) return possible("the headings only group stories");
  if (type === "story" && mostly(({ label }) => label?.id)) return marked("the headings have stories' ids");
  if (type === "number" || type === "step")
    return members.length > 1 ? fitOfSteps(members, type) : possible("only one heading is numbered");
  if (mostly((member) => isFormed(member) || member.children.some(hasCheckbox)))
    return marked("the sections have criteria, states or checkboxes");
  // Under an unknown word, numbered headings over plain prose are most likely chapters.
  const hasLists = mostly(({ children }) => children.some(isItem));
  if (members.length < 2 || !(hasLists || type === "code")) return CHAPTERS;
  return mostly((member) => isInPlan(member) && !isUnder("guide", member))
    ? likely("the headings are a series in a plan")
    : loose("the headings are a series");
}

/** Steps and bare numbers also count a document's chapters, a guide's instructions and the groups of a checklist. */
function fitOfSteps(members: Block[], type: string): Verdict {
  const mostly = (test: (member: Block) => unknown): boolean => most(members, test);
  if (mostly(isFormed)) return marked("the sections have criteria, states or a story's sentence");
  if (type === "step" && (mostly(isInPlan) || mostly(hasCheckboxes)))
    return marked("the steps are in a plan or have checkboxes");
  const isWeighed = mostly(({ parent }) =>
    /^\P{L}*(?:risks|(?:open )?questions|non-goals)/iu.test(parent?.plain ?? ""),
  );
  if (isWeighed || mostly((member) => isUnder("guide", member)))
    return possible("the headings number instructions, risks or questions");
  if (type === "step") return likely("the headings are numbered steps");

  const names = members.map(({ label }) => label?.rest ?? "");
  const isTopLevel = mostly(({ parent }) => (parent?.depth ?? 0) < 2);
  const isChapters = names.filter(roleOfHeading).length > 1 || (isTopLevel && names.some(namesBacklog));
  if (isChapters) return CHAPTERS;
  if (mostly(hasCheckboxes)) {
    const isGroups = most(names, (name) => wordCount(name) <= (isTopLevel ? 2 : 1));
    return isGroups && mostly(({ children }) => children[0]?.box)
      ? possible("the headings only group checkboxes")
      : marked("the numbered sections have checkboxes");
  }
  const isSubchapters = mostly(({ parent }) => parent?.label?.style === "number");
  if (!isTopLevel && !isSubchapters) return likely("the headings are numbered within one section");
  return mostly(isInPlan) || (isTopLevel && mostly(({ children }) => children.some(isItem)))
    ? likely("the numbered sections are in a plan or have lists")
    : CHAPTERS;
}

/** `BUG-1` may stand beside `US-1`, a story may lack its id, and one phase may have its work with no steps. */
function withCompany(members: Block[], headings: Block[]): Block[] {
  const own = new Set(members);
  const parents = new Set(members.map(({ parent }) => parent));
  const holders = new Set(members.flatMap(ancestorsOf));
  const overPhases = new Set([...holders].filter((each) => typeOf(each) === "group").map(({ parent }) => parent));
  const belongs = (heading: Block): boolean => {
    const type = typeOf(heading);
    if (holders.has(heading)) return false;
    if (type === "group") return overPhases.has(heading.parent) && walk(heading.children).some(isItem);
    const hasId = type === "story" || type === "code";
    if (parents.has(heading.parent)) return hasId || (isFormed(heading) && !fieldOf(heading.plain));
    const isPeer = heading.depth === members[0]?.depth && !isUnder("aside", heading);
    return hasId && isPeer && fitOf([heading]).fit === "marked";
  };
  return outermost(headings.filter((heading) => own.has(heading) || belongs(heading)));
}

/** A story that is headed twice, in a summary and in full, counts once. */
function withoutSummaries(members: Block[]): Block[] {
  const keyOf = ({ label, plain }: Block): string => `${idKey(label?.id ?? "")} ${fold(label?.rest ?? plain)}`;
  const isFull = (member: Block): boolean => namesCriteria(member) || hasCheckboxes(member);
  const full = new Set(members.filter(isFull).map(keyOf));
  return members.filter((member) => isFull(member) || !full.has(keyOf(member)));
}
