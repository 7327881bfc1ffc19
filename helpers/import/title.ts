import type { Draft, Remark } from "./draft.ts";
import { setField } from "./fields.ts";
import { fieldNamed } from "./words/fields.ts";
import { rankOf, statusOf, statusOfCaption, statusOfSign } from "./words/values.ts";

const CHECKBOX = /^(?:\[([ xX✓✔~/>!-]?|\p{Lu}[\p{Lu} _]{2,12})\](?![([:])\*?|([☐☑☒⬜✅]))\ufe0f?\s*/u;
/** `[-]` is Kiro's mark for work in progress. */
const MARKS: readonly [RegExp, Draft["status"]][] = [
  [/^[xX✓✔☑☒✅]$/u, "passed"],
  [/^[~/>-]$/, "in_progress"],
  [/^!$/, "blocked"],
  [/^.?$/u, "todo"],
];

/** Splits a leading checkbox, or a state in its place such as `[DONE]`, from a line. */
export function takeCheckbox(text: string): { box?: Draft["status"]; text: string } {
  const match = CHECKBOX.exec(text);
  if (!match) return { text };
  const mark = match[1] ?? match[2] ?? "";
  const box = MARKS.find(([form]) => form.test(mark))?.[1] ?? statusOfCaption(mark);
  return box ? { box, text: text.slice(match[0].length) } : { text };
}

const SIGN = String.raw`[✅✔✓☑☒🚧🔄⛔🚫⏭⏸⬜☐🔲❌⏳🎯📋⭐]\ufe0f?`;
const LEADING_TAG = new RegExp(String.raw`^(?:\[([^[\]]{1,30})\](?!\()|(${SIGN}))\s*`, "u");
const TRAILING_TAGS = [
  "[*_]?[(（]([^()（）]{1,120})[)）][*_]?",
  String.raw`\[([^[\]]{1,30})\]`,
  String.raw` \x60?(\[[ xX]\])\x60?`,
  `(${SIGN}.{0,60})`,
  String.raw`[—–-] (\p{L}{2,12}(?: \p{L}{2,12})?)(?: \([^()]{1,40}\))?`,
].map((source) => new RegExp(`${source}$`, "u"));
const MOST_TAGS = 8;

/** Sets the title, and the fields that tags around it stand for, such as `[P1]`, `✅` or `(depends on T002)`. */
export function setTitle(draft: Draft, text: string, remarks: Remark[], box?: Draft["status"]): void {
  const applies = (match: RegExpExecArray | null): boolean =>
    match !== null && applyTag(draft, match, box === "todo", remarks);
  let title = text;
  for (let count = 0; count < MOST_TAGS; count++) {
    const leading = LEADING_TAG.exec(title);
    // `[P]` and `[US1]` before a task say how it may be scheduled and which story it serves.
    if (leading && (applies(leading) || /^(?:P|(?:\p{Lu}{1,4}-?\d+[, /]*)+)$/u.test(leading[1] ?? ""))) {
      title = title.slice(leading[0].length);
      continue;
    }
    const trailing = TRAILING_TAGS.map((form) => form.exec(title.slice(-140))).find(applies);
    if (!trailing) break;
    title = title.slice(0, -trailing[0].length).trimEnd();
  }
  draft.title = title.replace(/ ?(?:[:：]| [—–-])$/, "");
}

/** A sign inside a title, as in `Show ✅ when saved`, names no state, and `Orders - Cancelled` may be a page. */
function stateIn(tag: string, isAfterDash: boolean): Draft["status"] {
  const words = tag.replace(/^\[[ xX]\]|^[^\p{L}\p{N}(]+/u, "");
  const sign = statusOfSign(tag.slice(0, 3));
  if (sign) return /^\p{L}/u.test(words) && !statusOf(words) ? undefined : statusOf(tag);
  if (/^\p{Lu}+$/u.test(tag)) return statusOf(tag);
  const status = statusOfCaption(tag);
  return !isAfterDash || status === "passed" || status === "in_progress" ? status : undefined;
}

function applyTag(draft: Draft, match: RegExpExecArray, unticked: boolean, remarks: Remark[]): boolean {
  const tag = match[1] ?? match[2] ?? "";
  if (/^[🎯📋⭐]\ufe0f?(?: ?\p{Lu}+)?$/u.test(tag)) return true;
  const isAfterDash = /^[—–-]/.test(match[0]);
  const status = stateIn(tag, isAfterDash);
  // After an empty box, `(completed)` is part of the title.
  if (status === "passed" && unticked) return false;
  if (status) {
    setField(draft, "status", "status", tag, remarks);
    return true;
  }
  const mayBeRank = /^P\d$/.test(tag) || /^(?:\[\D+\]\s*|\(\p{Lu}+\))$/u.test(match[0]);
  if (mayBeRank && rankOf(tag) !== undefined) {
    draft.rank ??= rankOf(tag);
    return true;
  }
  const [, name = "", value = ""] = /^([^:：]+)[:：](.+)$/.exec(tag) ?? /^(\D+) (\S*\d.*)$/.exec(tag) ?? [];
  const field = fieldNamed(name)?.meaning;
  if (field !== "priority" && field !== "dependsOn" && field !== "status") return false;
  // `(needs 2 replicas)` names no story.
  if (field === "dependsOn" && !/\d[a-z]?\W?$/.test(value)) return false;
  setField(draft, field, name, value, remarks);
  return true;
}
