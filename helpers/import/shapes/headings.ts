// Headings with no number, where the sections under them have a story's form.
import { groupBy, most } from "../collections.ts";
import { type Block, hasCheckbox } from "../read/outline.ts";
import { wordCount } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { isAside, namesBacklog } from "../words/headings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { statusOfCaption } from "../words/states.ts";
import { hasCheckboxes, isFormed, passageOf } from "./sections.ts";
import { byFit, likely, markdownShape, marked, possible, type Verdict } from "./shape.ts";

export const headings = markdownShape("headings", "a heading with no id", (markdown) => {
  const levels = [...groupBy(markdown.headings.filter(mayBeTitle), ({ depth }) => depth).values()];
  const [best] = levels.map(storiesAmong).sort(byFit);
  if (!best) return undefined;
  const verdict = best.members.some(holdsSeveral) ? possible("a section holds several stories") : best;
  return { ...verdict, passages: best.members.map(passageOf) };
});

function storiesAmong(level: Block[]): Verdict & { members: Block[] } {
  const formed = level.map(isFormed);
  const [first, last] = [formed.indexOf(true), formed.lastIndexOf(true)];
  const standsAmongThem = (heading: Block, at: number): boolean => at > first && at < last && hasCheckboxes(heading);
  if (last > first) {
    return {
      ...marked("the sections have criteria, states or a story's sentence"),
      members: level.filter((each, at) => formed[at] || isAnnounced(each) || standsAmongThem(each, at)),
    };
  }
  const boxed = level.filter(hasCheckboxes);
  if (boxed.length > 1 && boxed.every(describesCheckboxes))
    return { ...marked("each section has text and then checkboxes"), members: boxed };
  const announced = level.filter(isAnnounced);
  if (announced.length > 1 && most(announced, opensWithText))
    return { ...likely("the headings stand under a name for stories"), members: announced };
  const steps = level.filter(({ parent }) => /^(?:implementation|steps)(?: plan| steps)?$/i.test(parent?.plain ?? ""));
  if (steps.length > 1 && !steps.some(hasCheckboxes))
    return { ...likely("the headings are the steps of a plan"), members: steps };
  return { ...possible("nothing marks the sections as stories"), members: level };
}

function mayBeTitle({ label, plain }: Block): boolean {
  const saysWhatFollows = fieldOf(plain) || isAside(plain) || statusOfCaption(plain);
  return !label?.id && !saysWhatFollows;
}

const opensWithText = ({ children }: Block): boolean => children[0]?.kind === "text";

/** Text and then checkboxes. Under one word, such as `Backend`, the checkboxes are the stories. */
function describesCheckboxes(heading: Block): boolean {
  return opensWithText(heading) && heading.children.some(hasCheckbox) && wordCount(heading.plain) > 1;
}

/** Under `Stories`. Right under a title such as `Backlog`, a heading over a list is more likely the list's group. */
function isAnnounced({ parent, children }: Block): boolean {
  return namesBacklog(parent?.plain ?? "") && (parent?.depth !== 1 || children.every(({ kind }) => kind === "text"));
}

function holdsSeveral(heading: Block): boolean {
  return heading.children.filter(({ text }) => isStorySentence(text)).length > 1;
}
