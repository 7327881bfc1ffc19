// The one place that decides whether a story is passed, from the signs that were read in its source.
import type { Status } from "../../backlog/types.ts";
import type { Draft, StateSign } from "../draft.ts";
import { clip, oneLine } from "../strings.ts";
import { isStateAlone, statusOf, statusOfCaption } from "../words/states.ts";
import { flagOf, meansNone } from "../words/values.ts";

const FLAGGED = { done: "passed", started: "in_progress", skip: "blocked" } as const;
const DATE = /^\W{0,2}(?:\d{1,4}[-/. ](?:\d{1,2}|\p{L}{3,9})[-/. ]\d{2}|\p{L}{3,9} \d{1,2}, \d{4})/u;
/** What exports write for "never". */
const ZERO_DATE = /^(?:000[01]|1899|1900|1970)-/;

type StateField = "status" | "column" | keyof typeof FLAGGED;

/** Notes what a status field or a flag says. Gives whether that was all of its text. */
export function readStateField(draft: Draft, field: StateField, name: string, text: string): boolean {
  const status = statusIn(field, text);
  const reason = DATE.test(text) ? `its "${name}" has a date` : `it is marked "${name}: ${clip(oneLine(text), 40)}"`;
  const isUnknown = !status && field === "status" && !meansNone(text);
  if (isUnknown) draft.remarks.push(["States not understood, so taken as not done", text]);
  if (status || isUnknown) draft.signs.push({ status: status ?? "todo", reason });
  return flagOf(text) !== undefined || isStateAlone(text);
}

function statusIn(field: StateField, text: string): Status | undefined {
  const flag = ZERO_DATE.test(text) ? false : flagOf(text);
  if (field === "column") return statusOfCaption(text);
  // What `status: 1` means is up to the tool that wrote it.
  if (field === "status") return flag === undefined || /\d/.test(text) ? statusOf(text) : flag ? "passed" : "todo";
  // A flag's column may hold the date on which it was set. A finished story has a start date too.
  if (flag || (flag === undefined && DATE.test(text) && field !== "started")) return FLAGGED[field];
  if (field === "done") return flag === false ? "todo" : statusOf(text);
  // `skip: it costs money` gives the reason.
  return field === "skip" && flag === undefined && !meansNone(text) ? "blocked" : undefined;
}

export function addBoxSign(draft: Draft, box: Status | undefined): void {
  if (box) draft.signs.push({ status: box, reason: `its checkbox is ${box === "passed" ? "ticked" : "marked so"}` });
}

/** Passed needs a sign that says so, and none that says otherwise. */
export function settleState({ signs }: Draft): { sign?: StateSign; isDisputed: boolean } {
  const saying = (status: Status): StateSign | undefined => signs.find((sign) => sign.status === status);
  const against = saying("in_progress") ?? saying("todo");
  const sign = saying("blocked") ?? against ?? saying("passed");
  return { sign, isDisputed: sign === against && saying("passed") !== undefined };
}
