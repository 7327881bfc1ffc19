// The issues that a pull request closes. The backlog keeps an item's number and title, and not which tracker it was in.
// So an issue counts only if this repository has an open one with both that number and that title.

import { storiesCovering } from "../backlog/feature.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { parseJson } from "../core/files.ts";
import type { GitHub } from "./client.ts";

export interface BuiltItem {
  number: number;
  /** It has one of these. */
  titles: string[];
}

interface Issue {
  number?: number;
  title?: string;
  state?: string;
}

const ISSUES_IN_A_QUERY = 100;
/** As `gh issue view` and `gh issue list` print them, as text and as JSON. */
const NUMBER_IN_REQUEST = /^number:\s+(\d{1,9})\s*$|^(\d{1,9})\tOPEN\t|"number":\s*(\d{1,9})\b/gm;
const TITLE_IN_REQUEST = /^title:\s+(.*)|^\d+\tOPEN\t([^\t\n]*)|"title":\s*("(?:[^"\\]|\\.)*")/gm;

function itemsOfRequest(request: string): BuiltItem[] {
  const titles = [...request.matchAll(TITLE_IN_REQUEST)].map(
    ([, viewed, listed, quoted = ""]) => viewed ?? listed ?? parseJson<string>(quoted) ?? "",
  );
  return [...request.matchAll(NUMBER_IN_REQUEST)].map(([, viewed, listed, inJson]) => ({
    number: Number(viewed ?? listed ?? inJson),
    titles,
  }));
}

/** The numbered items whose stories have all passed. One that came in as done has no commit, and is not this branch's work. */
export function builtItems(prd: Prd, hasCommit: (id: string) => boolean): BuiltItem[] {
  const areBuilt = (stories: Story[]): boolean =>
    stories.every(({ status }) => status === "passed") && stories.some(({ id }) => hasCommit(id));
  const numberOf = ({ source = "" }: Story): number => Number(/#(\d{1,9})$/.exec(source)?.[1]);
  const imported = [...new Set(prd.userStories.map(numberOf).filter(Boolean))].flatMap((number) => {
    const stories = prd.userStories.filter((story) => numberOf(story) === number);
    const titles = stories.flatMap(({ title, formerTitles = [] }) => [title, ...formerTitles]);
    return areBuilt(stories) ? [{ number, titles }] : [];
  });

  // A planner groups the work freely, so what it was asked for is done only when every requirement is.
  const { request = "", requirements = [] } = prd.feature ?? {};
  const isPlanBuilt = requirements.length > 0 && requirements.every((_, at) => areBuilt(storiesCovering(prd, at + 1)));
  return [...imported, ...(isPlanBuilt ? itemsOfRequest(request) : [])];
}

function lettersOf(title: string): string {
  return title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The numbers of those items that are open issues of the repository. */
export async function openIssuesAmong(github: GitHub, repositoryId: string, items: BuiltItem[]): Promise<number[]> {
  const numbers = [...new Set(items.map(({ number }) => number))].sort((a, b) => a - b);
  const issues: (Issue | null)[] = [];
  for (let start = 0; start < numbers.length; start += ISSUES_IN_A_QUERY) {
    const fields = numbers
      .slice(start, start + ISSUES_IN_A_QUERY)
      .map((number) => `n${number}: issueOrPullRequest(number: ${number}) { ... on Issue { number title state } }`);
    const query = `query ($id: ID!) { node(id: $id) { ... on Repository { ${fields.join("\n")} } } }`;
    const { node } = await github.query<{ node: Record<string, Issue | null> | null }>(query, { id: repositoryId });
    issues.push(...Object.values(node ?? {}));
  }
  const isItem = (number: number, title: string): boolean =>
    items.some((item) => item.number === number && item.titles.map(lettersOf).includes(lettersOf(title)));
  return issues.flatMap((issue) => {
    const { number = 0, title = "", state } = issue ?? {};
    return state === "OPEN" && isItem(number, title) ? [number] : [];
  });
}
