import type { Draft, Remark } from "./draft.ts";
import { setField } from "./fields.ts";
import { fieldNamed } from "./words/fields.ts";
import { rankOf, statusOf, statusOfCaption, statusOfSign } from "./words/values.ts";

const CHECKBOX = /^(?:\[([ xX✓✔~/>!-]?)\](?![([:])\*?|([☐☑☒⬜✅]))\ufe0f?\s*/u;
const MARKS: Record<string, Draft["status"]> = { "~": "in_progress", "/": "in_progress", ">": "in_progress" };

/** Splits a leading checkbox from a line. `[-]` is Kiro's mark for work in progress. */
export function takeCheckbox(text: string): { box?: Draft["status"]; text: string } {
  const match = CHECKBOX.exec(text);
  if (!match) return { text };
  const mark = match[1] ?? match[2] ?? "";
  const rest = text.slice(match[0].length);
  if (/[xX✓✔☑☒✅]/u.test(mark)) return { box: "passed", text: rest };
  return { box: mark === "!" ? "blocked" : mark === "-" ? "in_progress" : (MARKS[mark] ?? "todo"), text: rest };
}

const SIGN = String.raw`[✅✔✓☑☒🚧🔄⛔🚫⏭⏸⬜☐🔲❌🎯]\ufe0f?`;
const LEADING_TAG = new RegExp(String.raw`^(?:\[([^[\]]{1,30})\](?!\()|(${SIGN}))\s*`, "u");
const TRAILING_TAG = new RegExp(
  String.raw`(?:[(（]([^()（）]{1,120})[)）]|\[([^[\]]{1,30})\]|(${SIGN}(?: ?\p{L}{1,12})?)|[—–-] (\p{Lu}{4,12}))$`,
  "u",
);
const MOST_TAGS = 8;

/** Sets the title, and the fields that tags around it stand for, such as `[P1]`, `✅` or `(depends on T002)`. */
export function setTitle(draft: Draft, text: string, remarks: Remark[], box?: Draft["status"]): void {
  let title = text;
  for (let count = 0; count < MOST_TAGS; count++) {
    const leading = LEADING_TAG.exec(title);
    const trailing = TRAILING_TAG.exec(title.slice(-140));
    // `[P]` and `[US1]` before a task say how it may be scheduled and which story it serves.
    if (
      leading &&
      (applyTag(draft, leading, box === "todo", remarks) || /^(?:P|\p{Lu}{1,4}-?\d+)$/u.test(leading[1] ?? ""))
    ) {
      title = title.slice(leading[0].length);
    } else if (trailing && applyTag(draft, trailing, box === "todo", remarks)) {
      title = title.slice(0, -trailing[0].length).trimEnd();
    } else break;
  }
  draft.title = title.replace(/ ?(?:[:：]| [—–-])$/, "");
}

function applyTag(draft: Draft, match: RegExpExecArray, unticked: boolean, remarks: Remark[]): boolean {
  const tag = match.slice(1).find((group) => group !== undefined) ?? "";
  if (tag.startsWith("🎯")) return true;
  const status = statusOfSign(tag) ?? (/^\p{Lu}+$/u.test(tag) ? statusOf(tag) : statusOfCaption(tag));
  // After an empty box, `(completed)` is part of the title.
  if (status === "passed" && unticked) return false;
  if (status) {
    setField(draft, "status", "status", tag, remarks);
    return true;
  }
  if (/^P\d$/.test(tag) || (match[0].startsWith("[") && !/\d/.test(tag) && rankOf(tag) !== undefined)) {
    draft.rank ??= rankOf(tag);
    return true;
  }
  const [, name = "", value = ""] = /^([^:：]+)[:：](.+)$/.exec(tag) ?? /^(\D+) (\S*\d.*)$/.exec(tag) ?? [];
  const field = fieldNamed(name)?.meaning;
  if (field !== "priority" && field !== "dependsOn" && field !== "status") return false;
  // `(needs 2 replicas)` names no story.
  if (field === "dependsOn" && !/\d\W?$/.test(value)) return false;
  setField(draft, field, name, value, remarks);
  return true;
}
