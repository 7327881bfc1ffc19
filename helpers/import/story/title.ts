// Reads the tags around a title, such as `[P1]`, `✅` or `(depends on T002)`. Any other text is part of the title.
import type { Status } from "../../backlog/types.ts";
import type { Draft } from "../draft.ts";
import { fieldOf } from "../words/fields.ts";
import { isStateAlone, statusOf, statusOfCaption } from "../words/states.ts";
import { rankOf } from "../words/values.ts";
import { setField } from "./fields.ts";

const SIGN = "✅✔✓☑☒🚧🔄⛔🚫⏭⏸⬜☐🔲❌⏳📋";
const LEADING_TAG = new RegExp(String.raw`^(?:\[([^[\]]{1,30})\](?!\()|([${SIGN}]\ufe0f?))\s*`, "u");
const TRAILING_TAGS = [
  "[*_]?[(（]([^()（）]{1,120})[)）][*_]?",
  String.raw`(?<= )(\[[ xX]\])`,
  String.raw`(?<!\w)\[([^[\]]{1,30})\]`,
  // A sign in quotes or brackets, or one of several, is what the story is about.
  String.raw`(?<![^\s\p{L}\p{N}~)]|[${SIGN}].*)([${SIGN}][^${SIGN}]{0,60})`,
  String.raw`([🎯⭐]\ufe0f?(?: ?\p{Lu}+)?)`,
].map((source) => new RegExp(`${source}$`, "u"));
const MOST_TAGS = 8;

interface Tag {
  /** Without its brackets. */
  text: string;
  /** As typed. */
  source: string;
  /** The title's sentence runs into it, as in `Replace it with ✅` and `✅ shows when saved`. */
  isInSentence: boolean;
}

/** Takes the tags off the start of a line, which may stand before an id, and gives the rest. */
export function takeLeadingTags(draft: Draft, line: string): string {
  let rest = line;
  for (let count = 0; count < MOST_TAGS; count++) {
    const match = LEADING_TAG.exec(rest);
    if (!match) break;
    const after = rest.slice(match[0].length);
    const tag = { text: match[1] ?? match[2] ?? "", source: match[0].trim(), isInSentence: /^\p{Ll}+ /u.test(after) };
    if (!applyTag(draft, tag)) break;
    rest = after;
  }
  return rest;
}

export function setTitle(draft: Draft, line: string): void {
  // `[P]` and `[US1]` before a task say how it may be scheduled and which story it serves.
  const [marks = ""] = /^(?:\[(?!P\d\])(?:P|(?:\p{Lu}{1,4}-?\d+[, /]*)+)\](?!\()\s*)+/u.exec(line.slice(0, 100)) ?? [];
  if (marks) draft.description.push(`Tags: ${marks.trim()}`);
  let title = takeLeadingTags(draft, line.slice(marks.length));
  for (let count = 0; count < MOST_TAGS; count++) {
    const tag = trailingTagsOf(title).find((each) => applyTag(draft, each));
    if (!tag) break;
    title = title.slice(0, -tag.source.length).trimEnd();
  }
  draft.title = takeStrike(draft, title.replace(/ ?(?:[:：]| [—–-])$/, ""));
}

function trailingTagsOf(title: string): Tag[] {
  const end = title.slice(-140);
  const matches = TRAILING_TAGS.map((form) => form.exec(end)).filter((match) => match !== null);
  return matches.map(({ 0: source, 1: text = "", index }) => ({
    source,
    text,
    isInSentence: /\b(?:an?|the|as|to|with|of|or|and|by|shows?) $/i.test(end.slice(0, index)),
  }));
}

/** `~~Email~~ SMS alerts` is a correction, so only a title that is struck as a whole has a state. */
function takeStrike(draft: Draft, title: string): string {
  const [, struck, after = ""] = /^~~([^~]+)~~(.*)$/.exec(title) ?? [];
  const said = after === "" ? "passed" : statusOfCaption(after);
  if (!struck || !said) return title;
  // With an empty box beside it, it was dropped and not finished.
  const isOpen = draft.signs.some(({ status }) => status === "todo");
  draft.signs.push({ status: isOpen ? "blocked" : said, reason: "it is struck out" });
  if (!isStateAlone(after)) draft.description.push(after.trim());
  return struck;
}

function applyTag(draft: Draft, tag: Tag): boolean {
  const { text, source } = tag;
  const status = statusOfMark(tag);
  const [, name = "", value = ""] = /^([^:：]+)[:：] ?(.+)$/.exec(text) ?? /^(\D+) (\S*\d.*)$/.exec(text) ?? [];
  const field = fieldOf(name);
  const isRank = /^P\d$/.test(text) || /^(?:\[\D+\]|\(\p{Lu}+\))$/u.test(source);
  let isSpent: boolean;
  if (status === "passed" && tag.isInSentence) return false;
  if (status) {
    draft.signs.push({ status, reason: `its title is marked "${source}"` });
    isSpent = isStateAlone(text);
  } else if (isRank && rankOf(text) !== undefined) isSpent = setField(draft, "priority", "Priority", text);
  // `(needs 2 replicas)` names no story.
  else if (field === "dependsOn" && /\d[a-z]?\W?$/.test(value)) isSpent = setField(draft, field, name, value);
  else if (field === "priority" && rankOf(value) !== undefined) isSpent = setField(draft, field, name, value);
  else if (/^[🎯⭐]/u.test(source)) isSpent = !/\p{L}/u.test(text);
  else return false;
  if (!isSpent) draft.description.push(text);
  return true;
}

/** A mark is a bare sign, `[DONE]` or `[done]`. `(Done)`, `- Done` and `[Done]` may name a column or a button. */
function statusOfMark({ text, source }: Tag): Status | undefined {
  // Only a sign has no brackets. In `Show ❌ on failure`, it is what is shown.
  if (text === source) return isStateAlone(text) || statusOf(text.replace(/^\P{L}+/u, "")) ? statusOf(text) : undefined;
  return /^\[(?:[\p{Lu} ]+|[\p{Ll} ]+)\]$/u.test(source) ? statusOfCaption(text) : undefined;
}

/** Whether a title still holds what its author may have meant as "done" or "not to be built". */
export function hintsAtState(title: string): boolean {
  if (/[✅✔✓☑☒]|~~|^x |\[[xX]\]/u.test(title)) return true;
  const pieces = title.split(/[([（\]]| [—–-] |: /);
  return pieces.length > 1 && pieces.map(statusOf).some((status) => status === "passed" || status === "blocked");
}
