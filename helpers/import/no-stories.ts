import { isRecord } from "../backlog/foreign.ts";
import { UserError } from "../core/user-error.ts";
import { safeLine } from "../terminal/text.ts";
import { countOf, listOf } from "../text/wording.ts";
import type { Document } from "./read/document.ts";
import { isEmpty } from "./story/values.ts";
import { clip } from "./strings.ts";

/** The files could be read and hold no stories. A caller with a terminal can go on and ask for some. */
export class NoStoriesError extends UserError {
  override name = "NoStoriesError";
}

/** A file with no stories, and what it is instead. */
export interface Miss {
  name: string;
  seen: string;
  /** The shapes that the user could ask for. */
  possible: string[];
}

export function outlineOf({ format, text, markdown, sheets, data }: Document): string {
  const rows = sheets?.find((sheet) => sheet.rows.length > 0)?.rows;
  if (rows) return `a table of ${countOf(rows.slice(1).length, "row")} under "${clip(rows[0]?.join(", ") ?? "", 80)}"`;
  if (text.trim() === "") return "an empty file";
  if (Array.isArray(data)) return `${format} with a list of ${countOf(data.length, "entry", "entries")}`;
  const keys = Object.entries(isRecord(data) ? data : {}).map(([key, value]) =>
    isEmpty(value) ? `${key} (empty)` : key,
  );
  if (!markdown) return `${format} with ${keys.length > 0 ? `the keys ${clip(keys.join(", "), 120)}` : "no keys"}`;
  const count = (kind: string, noun: string): string =>
    countOf(markdown.blocks.filter((each) => each.kind === kind).length, noun);
  return `${format} with ${count("heading", "heading")}, ${count("text", "paragraph")} and ${count("item", "list item")}`;
}

export function noStories({ name, seen, possible }: Miss, shape?: string): NoStoriesError {
  const lines = [
    safeLine(`Found no stories in ${name}${shape ? ` with the shape ${shape}` : ""}: it is ${seen}.`),
    "A story can be as short as this:",
    "  ## US-1: Add a task",
    "  - [ ] `todo add milk` saves the task",
    "  - [ ] An empty title is refused",
    possible.length > 0 && `To read the file as it is, pass --shape ${listOf(possible, "or")}.`,
    "To have your agent turn free prose into stories: plop-ralph plan --from FILE",
  ];
  return new NoStoriesError(lines.filter(Boolean).join("\n"));
}
