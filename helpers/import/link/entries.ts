// Fills a draft's gaps, so that it has all that a story needs but its number.
import type { Story } from "../../backlog/types.ts";
import type { Draft, FileReading } from "../draft.ts";
import { settleState } from "../story/state.ts";
import { hintsAtState } from "../story/title.ts";
import { clip, oneLine } from "../strings.ts";
import { isStorySentence } from "../words/kinds.ts";

export interface Entry {
  draft: Draft;
  file: FileReading;
  /** The file as `source` names it. */
  origin: string;
  story: Story;
  /** The story was in the backlog before this import. */
  known?: boolean;
  /** What the account says of it: what was filled in, and why it is passed. */
  topics: string[];
}

/** Seconds. The loop's own limit is that of a standard task. */
const TIME_LIMITS = [
  [/^(?:light|low|small|simple|easy|trivial|x?s)\b/i, 1800],
  [/^(?:standard|medium|moderate|normal|m)\b/i, 3600],
  [/^(?:heavy|high|large|complex|hard|x?l)\b/i, 7200],
] as const;
const LONGEST_TITLE = 500;
const LONGEST_MADE_TITLE = 160;

export function entryOf(draft: Draft, file: FileReading, origin: string): Entry {
  const topics: string[] = [];
  const given = oneLine(draft.title);
  const paragraphs = draft.description.filter((text) => text !== "" && oneLine(text) !== given);
  let title = given;
  if (given === "") {
    const lines = [...paragraphs, ...draft.criteria].flatMap((text) => text.split(/\n(?=\n|- |\*\*[^*]*:)/));
    const opening = oneLine(lines.find(isStorySentence) ?? lines[0] ?? "").replaceAll("**", "");
    title = shorten(opening, LONGEST_MADE_TITLE) || oneLine(draft.id ?? "") || "Untitled";

    topics.push("No title, so it is taken from the text");
  } else if (given.length > LONGEST_TITLE) {
    title = shorten(given, LONGEST_MADE_TITLE);
    paragraphs.unshift(given);
    topics.push("A long title was shortened, and is whole in the description");
  }
  const criteria = draft.criteria.map((text) => text.trim()).filter((text) => text !== "");
  if (criteria.length === 0) topics.push("No criteria, so the title is the criterion");
  if (paragraphs.length === 0) topics.push("No description, so the title is the description");

  const { sign, doubt } = settleState(draft);
  const status = sign?.status ?? "todo";
  if (doubt) topics.push(doubt);
  if (status === "passed") topics.push(`Passed, as ${sign?.reason}`);
  if (status === "blocked") topics.push(`Blocked, as ${sign?.reason}`);
  if (status === "todo" && [title, draft.milestone ?? ""].some(hintsAtState)) {
    topics.push("Left as todo, as what looks like a state may be part of a title (mark it [DONE] or [SKIPPED])");
  }
  const notes = [
    status === "blocked" && `Set aside in the source: ${sign?.reason}.`,
    ...draft.notes,
    status !== "passed" && draft.ticks,
  ];

  const limit = file.isOneStory ? TIME_LIMITS.find(([words]) => words.test(draft.complexity ?? ""))?.[1] : undefined;
  if (limit && !draft.timeoutSeconds) topics.push(`Its complexity gives a time limit of ${limit / 60} minutes`);
  const { model, timeoutSeconds = limit, milestone } = draft;
  const optional = { notes: [...new Set(notes.filter(Boolean))].join("\n"), model, timeoutSeconds, milestone };
  const story: Story = {
    id: "",
    title,
    description: paragraphs.join("\n\n") || title,
    acceptanceCriteria: criteria.length > 0 ? criteria : [title],
    priority: 0,
    status,
    ...Object.fromEntries(Object.entries(optional).filter(([, value]) => value)),
    source: draft.id ? `${origin}#${draft.id}` : origin,
  };
  return { draft, file, origin, story, topics };
}

function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return /^.{20,}?(?:[.!?](?= )|。)/.exec(text.slice(0, length))?.[0] ?? clip(text, length);
}

/** How messages name an entry: by the id that its author knows it by, or else by its title. */
export function nameOfEntry({ draft, story }: Entry): string {
  return draft.id ?? `"${clip(story.title, 40)}"`;
}
