import type { Prd, Story } from "../../helpers/backlog/types.ts";
import { formatPrd } from "../../helpers/core/prd.ts";
import { countOf } from "../../helpers/text/wording.ts";
import { changesOf, type Plan } from "../actions/plan.ts";
import type { Approval } from "../answers.ts";

const MOST_STORIES_SHOWN = 50;

/** The JSON of a draft, without the tail of a very long list of stories. */
export function draftJson(document: Partial<Prd> & { userStories: Story[] }): string {
  const userStories = document.userStories.slice(0, MOST_STORIES_SHOWN);
  const json = formatPrd({ ...document, userStories } as Prd).trimEnd();
  const hidden = document.userStories.length - userStories.length;
  return hidden > 0 ? `${json}\n…and ${countOf(hidden, "more story", "more stories")}.` : json;
}

export function describeChanges(plan: Plan): string {
  const lines = changesOf(plan).map(({ kind, path }) => `  ${kind}  ${path}`);
  const heading = plan.root === process.cwd() ? "Files" : `Files, in the repo's root: ${plan.root}`;
  return `${heading}\n${lines.join("\n") || "  All are up to date."}`;
}

export function repeatNote({ interviewed, repeatCommand }: Approval): string {
  return interviewed && repeatCommand ? `\n\nThe same with no questions:\n${repeatCommand}` : "";
}
