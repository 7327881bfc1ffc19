// The one place that decides whether a story is passed, from the signs that were read in its source.
import type { Status } from "../../backlog/types.ts";
import type { Draft, StateSign } from "../draft.ts";
import { clip, oneLine } from "../strings.ts";
import { isStateAlone, statusOf, statusOfCaption } from "../words/states.ts";
import { saysUnbuilt, setsAside } from "../words/trackers.ts";
import { flagOf, meansNone } from "../words/values.ts";

const FLAGGED = { done: "passed", started: "in_progress", skip: "blocked" } as const;
const DATE = /^\W{0,2}(?:\d{1,4}[-/. ](?:\d{1,2}|\p{L}{3,9})[-/. ]\d{2}|\p{L}{3,9} \d{1,2}, \d{4})/u;
/** What exports write for "never". */
const ZERO_DATE = /^(?:000[01]|1899|1900|1970)-/;

type StateField = "status" | "column" | keyof typeof FLAGGED;

const markedAs = (name: string, text: string): string => `it is marked "${name}: ${clip(oneLine(text), 40)}"`;

/** Notes what a status field or a flag says. Gives whether that was all of its text. */
export function readStateField(draft: Draft, field: StateField, name: string, text: string): boolean {
  const status = statusIn(field, text) ?? (field === "status" && saysUnbuilt(text) ? "blocked" : undefined);
  const reason = DATE.test(text) ? `its "${name}" has a date` : markedAs(name, text);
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

/** Notes a tracker's reason for closing a story, which may be that it was never built. */
export function readCloseReason(draft: Draft, name: string, text: string): void {
  if (saysUnbuilt(text)) draft.closedUnbuilt = { status: "blocked", reason: markedAs(name, text) };
}

/** A label such as `wontfix` or `agent:blocked` sets a story aside. None makes it passed. */
export function readLabels(draft: Draft, labels: string): void {
  const label = labels.split(/[,;] ?/).find(setsAside);
  if (label) draft.signs.push({ status: "blocked", reason: `it is labelled "${clip(label, 40)}"` });
}

/** Passed needs a sign that says so, and none that says otherwise. `doubt` says why such a sign did not count. */
export function settleState({ signs, hasOpenBoxes, closedUnbuilt }: Draft): { sign?: StateSign; doubt?: string } {
  const saying = (status: Status): StateSign | undefined => signs.find((sign) => sign.status === status);
  const [blocked, passed] = [saying("blocked"), saying("passed")];
  const against = saying("in_progress") ?? saying("todo");
  if (blocked || !passed) return { sign: blocked ?? against };
  if (against) return { sign: against, doubt: "Marked both done and not done, so taken as not done" };
  if (closedUnbuilt) return { sign: closedUnbuilt };
  if (hasOpenBoxes) return { doubt: "Marked done while its own checkboxes are open, so taken as not done" };
  return { sign: passed };
}
