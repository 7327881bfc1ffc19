// Sets a draft's fields from text, whichever format the text came in.
import type { Draft } from "../draft.ts";
import { oneLine, wordCount } from "../strings.ts";
import type { Field } from "../words/fields.ts";
import { meansNone, rankOf } from "../words/values.ts";
import { isId } from "./label.ts";
import { readCloseReason, readStateField } from "./state.ts";

/** Applies one value, and gives whether the draft now holds all that it says. If not, the caller keeps the text. */
export function setField(draft: Draft, field: Field | undefined, name: string, text: string): boolean {
  switch (field) {
    case "id":
      if (text.length > 100 || wordCount(text) > 2) return false;
      draft.aliases.push(text);
      draft.id ??= text;
      return draft.id === text;
    case "status":
    case "column":
    case "done":
    case "started":
    case "skip":
      return readStateField(draft, field, name, text);
    case "notes":
      draft.notes.push(text);
      return true;
    case "closeReason":
      readCloseReason(draft, name, text);
      draft.notes.push(text);
      return true;
    case "priority":
      draft.rank ??= rankOf(text);
      if (draft.rank === undefined && !meansNone(text)) draft.remarks.push(["Priorities not understood", text]);
      return draft.rank !== undefined && wordCount(text) <= 2;
    case "dependsOn":
      draft.dependsOn.push(text);
      return text.split(/,| and /).every((id) => isId(id.trim()) || /^\S{1,40}$/.test(id.trim()));
    case "model":
      // `Model: User` is a database's.
      if (/^(?:[a-z]|\S*\d)[\w./:@-]*$/.test(text.slice(0, 100))) draft.model ??= text;
      return draft.model === text;
    case "milestone":
      if (text.length <= 200) draft.milestone ??= oneLine(text);
      return draft.milestone === text;
    case "timeoutSeconds":
      if (Number(text) > 0 && Number.isFinite(Number(text))) draft.timeoutSeconds = Number(text);
      return draft.timeoutSeconds !== undefined;
    case "complexity":
      draft.complexity = text;
      return false;
    default:
      return false;
  }
}
