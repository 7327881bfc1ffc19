// Fills a draft's gaps, so that it has all that a story needs but its number.
import type { Story } from "../prd/types.ts";
import type { Draft, FileReading } from "./draft.ts";
import { clip, oneLine } from "./strings.ts";

export interface Entry {
  draft: Draft;
  file: FileReading;
  /** The file as `source` names it. */
  origin: string;
  story: Story;
  /** The story was in the backlog before this import. */
  known?: boolean;
  /** What the file did not give. */
  filled: string[];
}

const LONGEST_TITLE = 500;
const LONGEST_MADE_TITLE = 160;

export function entryOf(draft: Draft, file: FileReading, origin: string): Entry {
  const filled: string[] = [];
  const given = oneLine(draft.title);
  const paragraphs = draft.description.filter((text) => oneLine(text) !== given);
  let title = given;
  if (given === "") {
    const opening = oneLine((paragraphs[0] ?? draft.criteria[0] ?? "").split("\n\n", 1)[0] ?? "").replaceAll("**", "");
    title = shorten(opening, LONGEST_MADE_TITLE) || oneLine(draft.id ?? "") || "Untitled";
    filled.push("No title, so it is taken from the text");
  } else if (given.length > LONGEST_TITLE) {
    title = shorten(given, LONGEST_MADE_TITLE);
    paragraphs.unshift(given);
    filled.push("A long title was shortened, and is whole in the description");
  }
  const criteria = draft.criteria.map((text) => text.trim()).filter((text) => text !== "");
  if (criteria.length === 0) filled.push("No criteria, so the title is the criterion");
  if (paragraphs.length === 0) filled.push("No description, so the title is the description");

  const { model, timeoutSeconds, milestone } = draft;
  const optional = { notes: [...new Set(draft.notes)].join("\n"), model, timeoutSeconds, milestone };
  const story: Story = {
    id: "",
    title,
    description: paragraphs.join("\n\n") || title,
    acceptanceCriteria: criteria.length > 0 ? criteria : [title],
    priority: 0,
    status: draft.status ?? "todo",
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
    source: draft.id ? `${origin}#${draft.id}` : origin,
  };
  return { draft, file, origin, story, filled };
}

function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return /^.{20,}?(?:[.!?](?= )|。)/.exec(text.slice(0, length))?.[0] ?? clip(text, length);
}

/** How messages name an entry: by the id that its author knows it by, or else by its title. */
export function nameOfEntry({ draft, story }: Entry): string {
  return draft.id ?? `"${clip(story.title, 40)}"`;
}
