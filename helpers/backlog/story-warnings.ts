import { listOf } from "../text/wording.ts";
import type { Story } from "./types.ts";

const MOST_CRITERIA = 12;
const MOST_CHARACTERS = 4000;
const EMPTY_PHRASE = /^(?:|tbd|todo|n a|none|done|ok|(?:it )?works(?: correctly| well| as expected)?)$/;
const CHECK_PHRASE = /^(?:all )?(?:typecheck|type check|lint|tests?|build|checks?|ci) pass(?:es)?$/;

/** Warnings about those of the new `stories` that are likely to sink a run. */
export function storyWarnings(stories: readonly Story[], existing: readonly Story[] = []): string[] {
  const firstWithTitle = new Map([...existing, ...stories].reverse().map(({ id, title }) => [gist(title), id]));
  const open = stories.filter(({ status }) => status !== "passed");
  const ids = (test: (story: Story) => boolean): string[] => open.filter(test).map(({ id }) => id);
  const repeats = open.flatMap(({ id, title }) => {
    const first = firstWithTitle.get(gist(title));
    return first === id ? [] : `${id} (as ${first})`;
  });
  const kinds: [fault: string, found: string[], advice: string][] = [
    [
      "No real criterion",
      ids(lacksCriterion),
      "Say what can be seen or tested once the story is done, or have your agent do so: plop-ralph plan --from FILE",
    ],
    ["Duplicate title", repeats, "The agent may find nothing left to do."],
    ["Too large for one iteration", ids(isTooLarge), "Split it into stories of a few criteria each."],
  ];
  return kinds.flatMap(([fault, found, advice]) => (found.length ? `${fault}: ${listOf(found)}. ${advice}` : []));
}

export function lacksCriterion({ title, acceptanceCriteria }: Pick<Story, "title" | "acceptanceCriteria">): boolean {
  return acceptanceCriteria
    .map(gist)
    .every((criterion) => criterion === gist(title) || EMPTY_PHRASE.test(criterion) || CHECK_PHRASE.test(criterion));
}

function isTooLarge({ description, acceptanceCriteria }: Story): boolean {
  const size = description.length + acceptanceCriteria.join("").length;
  return acceptanceCriteria.length > MOST_CRITERIA || size > MOST_CHARACTERS;
}

/** Text without the differences that a reader would overlook. Symbols stay: "C++" is not "C". */
function gist(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s.,;:!?/-]+/g, " ")
    .trim();
}
