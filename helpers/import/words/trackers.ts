// What people write in a tracker about an issue, apart from its state.
import { statusOf } from "./states.ts";

/** These say so only at the start: `Added a list of blocked users` is work that was done. */
const OPENS_UNBUILT =
  /^(?:blocked|abandoned|cancell?ed|deferred|postponed|declined|obsolete|stale|descoped|dup(?:e|licated)?|moved to|replaced by|(?:merged|folded) into (?:#|\w+-\w+$)|(?:invalid|incomplete|cut|failed|gave up|rejected|skipped|dropped)(?=$|\s*[^\w\s]| as | because | for ))\b/i;
const MENTIONS_UNBUILT =
  /\b(?:revert(?:ed|ing)?|rolled back|backed out|superseded|duplicate of|as (?:an? )?(?:duplicate|obsolete|stale|invalid)|(?:won['’]?t|will not) ?(?:fix|do|implement|build)|(?:not|no longer) (?:needed|planned|relevant|required|applicable|implemented|done|doing|reproducible|a bug)|(?:can['’]?t|cannot|could not|unable to) reproduce|out of scope|works as (?:designed|intended))\b/i;

/** Whether a reason for closing says that the work was not done, or was undone. */
export function saysUnbuilt(reason: string): boolean {
  const words = reason
    .slice(0, 2000)
    .replaceAll("_", " ")
    .replace(/^\P{L}+/u, "");
  return statusOf(words) === "blocked" || OPENS_UNBUILT.test(words) || MENTIONS_UNBUILT.test(words);
}

/** `wontfix`, `status/on-hold` or `blocked-by-legal`. A label such as `ci:skip` is for another tool. */
export function setsAside(label: string): boolean {
  const pieces = label.slice(0, 100).replace(/[-_]/g, " ").split(/[:/]/);
  return pieces.some((piece) => !/^skip$/i.test(piece.trim()) && statusOf(piece.trim()) === "blocked");
}

const DECLARATION =
  /^(?:yes,? )?i(?:['’]ve| have)? (?:also |already )?(?:agree|confirm|acknowledge|understand|certify|searched|checked|verified|read)\b|^(?:yes,? )?(?:i(?:['’](?:m|d|ll)| am| would| will| can| want)|would you|are you)\b.*\b(?:willing|pull request|pr|contribut\w+|work on (?:it|this)|implement\w* (?:it|this))\b/i;

/** What a template has its reporter tick, such as `I have searched the open issues`. */
export function isDeclaration(text: string): boolean {
  return DECLARATION.test(text.slice(0, 200));
}
