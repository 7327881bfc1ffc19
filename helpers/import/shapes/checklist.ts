// `- [ ] Add the table`. A checkbox under another is one of its criteria.
import { groupBy, most } from "../collections.ts";
import { hasCheckbox, isHeading, isItem } from "../read/outline.ts";
import type { Passage } from "../story/from-blocks.ts";
import { statusOfCaption, statusOfSign } from "../words/states.ts";
import { isUnderBacklog, type List, listsIn, listsOfWork, passagesOf } from "./lists.ts";
import { phasesIn } from "./phases.ts";
import { hasCheckboxes } from "./sections.ts";
import { likely, loose, markdownShape, marked, possible } from "./shape.ts";

const hasIds = ({ items }: List): boolean => most(items, ({ label }) => label?.id && label.rest);
const sizeOf = (lists: List[]): number => lists.reduce((sum, { items }) => sum + items.length, 0);

export const checklist = markdownShape("checklist", "a checkbox", (markdown) => {
  const all = listsIn(markdown.root);
  const boxed = all.filter(({ items }) => items.some(hasCheckbox));
  // A roadmap may have signs for boxes. A list with nothing but ✅ is a boast.
  const signed = all.filter(({ items }) => most(items, ({ plain }) => statusOfSign(plain)));
  const hasOpenSign = signed.some(({ items }) => items.some(({ plain }) => /^[🚧🔄⬜🔲⏳📋]/u.test(plain)));
  const found = boxed.length === 0 && hasOpenSign ? signed : boxed.concat(signed.filter(hasIds));
  const work = listsOfWork(found, markdown);
  if (work.length === 0) return { ...possible("its checkboxes are only about the work"), passages: passagesOf(found) };

  // Beside a list with ids, a few checkboxes without are about the plan and no part of it.
  const withIds = work.filter(hasIds);
  const goesByIds = sizeOf(withIds) * 3 >= sizeOf(work) * 2;
  // A board's `Done` may be a plain list.
  const columns = all.filter(({ over: [nearest] }) => nearest && isHeading(nearest) && statusOfCaption(nearest.plain));
  const chosen = new Set(goesByIds ? withIds : [...work, ...columns]);
  const passages = withSubtasks(withUnindentedBodies(passagesOf(all.filter((list) => chosen.has(list)))));
  if (goesByIds) return { ...marked("the checkboxes have ids"), passages };
  if (most(work, isUnderBacklog))
    return { ...marked("the checkboxes stand under a name for tasks or a group of them"), passages };
  // Where phases describe the work and hold no checkbox, a checklist elsewhere sums them up.
  const phases = phasesIn(markdown);
  if (phases.length > 1 && !phases.some(hasCheckboxes))
    return { ...loose("the file has a checklist beside its phases"), passages };
  return { ...likely("the file has a checklist"), passages };
});

/** Where every checkbox of a section is followed by text, that text is its body, though it was not indented. */
function withUnindentedBodies(passages: Passage[]): Passage[] {
  for (const [{ children }, own] of groupBy(passages, ({ opener }) => opener?.parent)) {
    const byOpener = new Map(own.map((passage) => [passage.opener, passage]));
    const followers = children.filter((_, at) => byOpener.has(children[at - 1]));
    if (followers.some(isItem)) continue;
    let open: Passage | undefined;
    for (const block of children.filter((child) => !isHeading(child))) {
      if (byOpener.has(block)) open = byOpener.get(block);
      else open?.body.push(block);
    }
  }
  return passages;
}

/** `2.1` after `2.` is a part of it, though it was not indented. */
function withSubtasks(passages: Passage[]): Passage[] {
  const tasks: Passage[] = [];
  for (const passage of passages) {
    const above = tasks.at(-1);
    if (passage.opener?.label?.id?.startsWith(`${above?.opener?.label?.id}.`)) above?.body.push(passage.opener);
    else tasks.push(passage);
  }
  return tasks;
}
