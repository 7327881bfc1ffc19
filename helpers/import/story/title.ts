// Reads the tags around a title, such as `[P1]`, `✅` or `(depends on T002)`. Any other text is part of the title.
import type { Status } from "../../prd/types.ts";
import type { Draft } from "../draft.ts";
import { fieldOf } from "../words/fields.ts";
import { isStateAlone, statusOf, statusOfCaption, statusOfSign } from "../words/states.ts";
import { rankOf } from "../words/values.ts";
import { setField } from "./fields.ts";

const SIGN = "✅✔✓☑☒🚧🔄⛔🚫⏭⏸⬜☐🔲❌⏳📋";
const LEADING_TAG = new RegExp(String.raw`^(?:\[([^[\]]{1,30})\](?!\()|([${SIGN}]\ufe0f?))\s*`, "u");
const TRAILING_TAGS = [
  "[*_]?[(（]([^()（）]{1,120})[)）][*_]?",
  String.raw`\x60?(\[[ xX]\])\x60?`,
  String.raw`\[([^[\]]{1,30})\]`,
  `([${SIGN}][^${SIGN}]{0,60})`,
  String.raw`([🎯⭐]\ufe0f?(?: ?\p{Lu}+)?)`,
  String.raw`(?:[—–-]|(?<=~~)) (\p{L}{2,12}(?: \p{L}{2,12})?(?: \([^()]{1,40}\))?)`,
].map((source) => new RegExp(`${source}$`, "u"));
const MOST_TAGS = 8;

interface Tag {
  /** Without its brackets. */
  text: string;
  /** As typed. */
  source: string;
  /** The title's text before it. */
  before: string;
}

/** Takes the tags off the start of a line, which may stand before an id, and gives the rest. */
export function takeLeadingTags(draft: Draft, line: string): string {
  let rest = line;
  for (let count = 0; count < MOST_TAGS; count++) {
    const match = LEADING_TAG.exec(rest);
    if (!match || !applyTag(draft, { text: match[1] ?? match[2] ?? "", source: match[0], before: "" })) break;
    rest = rest.slice(match[0].length);
  }
  return rest;
}

export function setTitle(draft: Draft, line: string): void {
  // `[P]` and `[US1]` before a task say how it may be scheduled and which story it serves.
  const [marks = ""] = /^(?:\[(?!P\d\])(?:P|(?:\p{Lu}{1,4}-?\d+[, /]*)+)\](?!\()\s*)+/u.exec(line.slice(0, 100)) ?? [];
  if (marks) draft.description.push(`Tags: ${marks.trim()}`);
  let title = takeLeadingTags(draft, line.slice(marks.length));
  for (let count = 0; count < MOST_TAGS; count++) {
    const matches = TRAILING_TAGS.flatMap((form) => [form.exec(title.slice(-140))].filter((match) => match !== null));
    const tags = matches.map(([source, text = ""]) => ({
      source,
      text,
      before: title.slice(0, -source.length).trimEnd(),
    }));
    const tag = tags.find((each) => applyTag(draft, each));
    if (!tag) break;
    title = tag.before;
  }
  draft.title = title.replaceAll("~~", "").replace(/ ?(?:[:：]| [—–-])$/, "");
}

function applyTag(draft: Draft, tag: Tag): boolean {
  const { text, source } = tag;
  const status = statusOfTag(draft, tag);
  const [, name = "", value = ""] = /^([^:：]+)[:：] ?(.+)$/.exec(text) ?? /^(\D+) (\S*\d.*)$/.exec(text) ?? [];
  const field = fieldOf(name);
  const isRank = /^P\d$/.test(text) || /^(?:\[\D+\]\s*|\(\p{Lu}+\))$/u.test(source);
  let isSpent: boolean;
  if (status) {
    draft.signs.push({ status, reason: `its title is marked "${source.trim()}"` });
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

/** A word is a mark only where it cannot be read as part of the title, as it can in `List orders (completed)`. */
function statusOfTag(draft: Draft, { text, source, before }: Tag): Status | undefined {
  // In `Show ✅ when saved`, the sign is what is shown.
  if (statusOfSign(text))
    return /\p{L}{2}/u.test(text) && statusOf(text.replace(/^\P{L}+/u, "")) === undefined ? undefined : statusOf(text);
  const status = statusOfCaption(text.replace(/^status: ?/i, ""));
  const isSetOff = /^[[*_]/.test(source) || !/\p{Ll}/u.test(text) || /[\d:]/.test(text);
  if (isSetOff) return status;
  const hasCheckbox = draft.signs.length > 0;
  const mayDescribe =
    /\p{Ll}s$/u.test(before.slice(-2)) || (status === "passed" && (hasCheckbox || /^[a-z]+ed$/.test(text)));
  if (!mayDescribe) return status;
  if (status === "passed") {
    draft.remarks.push([
      "Not taken as done, as the word may be part of the title (mark it [DONE])",
      `${before} ${source}`,
    ]);
  }
  return undefined;
}
