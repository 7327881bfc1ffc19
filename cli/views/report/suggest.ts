import { isAttempt } from "../../../helpers/history/totals.ts";
import type { CheckResult, IterationEvent, Outcome } from "../../../helpers/history/types.ts";

interface Pattern {
  /** Since the story was last given fresh attempts. */
  attempts: IterationEvent[];
  last: IterationEvent;
  check?: CheckResult;
  notes: string;
  /** Other stories whose last iteration failed the same check. */
  alsoFailing: string[];
}

const TOO_BIG = /too (big|large|much)|split|context (window|length|limit)|prompt is too long|out of context/i;
const NOT_FOUND = 127;

const split = ({ last }: Pattern): string => `split it into smaller stories: plop-ralph plan --story ${last.story}`;
const retryWithNote = ({ last }: Pattern): string => `plop-ralph retry ${last.story} --note TEXT`;
const every = (outcome: Outcome) => (pattern: Pattern) =>
  pattern.attempts.length > 1 && pattern.attempts.every((attempt) => attempt.outcome === outcome);
const lastWas = (outcome: Outcome) => (pattern: Pattern) => pattern.last.outcome === outcome;

/** The first row that matches gives the suggestion. */
const SUGGESTIONS: [matches: (pattern: Pattern) => unknown, say: (pattern: Pattern) => string][] = [
  [saysItIsTooBig, (pattern) => `It is too much for one attempt, so ${split(pattern)}`],
  [lastWas("blocked"), (pattern) => `The agent gave up on it. Answer its note with: ${retryWithNote(pattern)}`],
  [
    lastWas("rate-limited"),
    () => "The agent hit a rate limit, which says nothing about the story. The loop tries again.",
  ],
  [lastWas("outage"), () => "The agent's provider was down, which says nothing about the story. The loop tries again."],
  [lastWas("agent-error"), () => "The agent could not work. Run it by hand to check its login and settings."],
  [lastWas("interrupted"), () => "It was interrupted, which cost no attempt. The next run carries on."],
  [lastWas("proven"), () => "It is proven, and waits under its ref. plop-ralph run lands it."],
  [
    lastWas("conflict"),
    () => "It conflicted with work that landed beside it. If it builds on that work, say so in its dependsOn.",
  ],
  [
    lastWas("rejected"),
    ({ last }) =>
      `The reviewer sent it back. If its reasons are wrong, make the criteria say what you mean: plop-ralph edit ${last.story}`,
  ],
  [
    lastWas("unreviewed"),
    () =>
      "The reviewer left no usable verdict, which says nothing about the story. Read its log, or name another loop.reviewer.",
  ],
  [
    lastWas("findings"),
    () => "It changed tests or checks, and gave no reason. If the story calls for that, say so in its description.",
  ],
  [
    lastWas("strayed"),
    () => "The agent left the branch or rewrote its history. Return to the branch before the next run.",
  ],
  [
    ({ check }) => check?.exitCode === NOT_FOUND,
    () => "The failing check names a program that was not found. Install it, or fix the check.",
  ],
  [
    ({ check }) => check?.timedOut,
    () =>
      "The failing check ran out of time. See that it does not watch files or wait for input, or raise timeoutSeconds.",
  ],
  [
    ({ alsoFailing }) => alsoFailing.length > 0,
    ({ alsoFailing }) =>
      `The same check also stops ${alsoFailing[0]}, so the fault may not be this story's. Run it on a clean tree.`,
  ],
  [
    (pattern) => every("checks-failed")(pattern) && distinctChecks(pattern) === 1,
    (pattern) =>
      `Every attempt failed the same check. Read its output, and if the check is right, tell the agent what it missed: ${retryWithNote(pattern)}`,
  ],
  [
    (pattern) => distinctChecks(pattern) > 1,
    (pattern) => `Fixing one check broke another, so it may be too much for one attempt. If so, ${split(pattern)}`,
  ],
  [every("timeout"), (pattern) => `Every attempt ran out of time. Raise its timeoutSeconds, or ${split(pattern)}`],
  [
    ({ attempts }) => attempts.length > 1 && attempts.every(({ restored }) => restored),
    () =>
      "The agent kept changing the loop's own files, which were put back. See whether a criterion can be met as written.",
  ],
  [lastWas("uncommitted"), () => "Its work was left uncommitted. Try a commit by hand: a hook may be refusing it."],
  [
    lastWas("no-change"),
    (pattern) =>
      `The agent took it for done and changed nothing. If it is done, remove the story. If not, say what is missing: ${retryWithNote(pattern)}`,
  ],
  [
    ({ attempts }) => attempts.every(({ files }) => files.length === 0),
    () =>
      "The agent changed no file. Read its last words: it may lack permission to edit, or be waiting for an answer.",
  ],
  [
    lastWas("checks-failed"),
    (pattern) => `Run the failing check by hand, and tell the agent what you find: ${retryWithNote(pattern)}`,
  ],
  [lastWas("timeout"), (pattern) => `It ran out of time. Raise its timeoutSeconds, or ${split(pattern)}`],
  [lastWas("unfinished"), (pattern) => `The agent did work and stopped short of the end, so ${split(pattern)}`],
];

export function failedCheck({ checks }: { checks: CheckResult[] }): CheckResult | undefined {
  return checks.find(({ exitCode }) => exitCode !== 0);
}

function saysItIsTooBig({ last, notes }: Pattern): boolean {
  if (last.outcome === "blocked") return TOO_BIG.test(notes);
  return last.outcome === "unfinished" && TOO_BIG.test(last.tail ?? "");
}

function distinctChecks({ attempts }: Pattern): number {
  return new Set(attempts.flatMap((attempt) => failedCheck(attempt)?.command ?? [])).size;
}

/** What to try, for a story that has not passed. */
export function suggestionFor(id: string, byStory: Map<string, IterationEvent[]>, notes = ""): string | null {
  const iterations = byStory.get(id) ?? [];
  const last = iterations.at(-1);
  if (!last || last.outcome === "passed") return null;
  const reset = iterations.findLastIndex(
    (iteration) => iteration !== last && (iteration.blocked || iteration.outcome === "passed"),
  );
  const check = failedCheck(last);
  const pattern = {
    attempts: iterations.slice(reset + 1).filter(isAttempt),
    last,
    check,
    notes,
    alsoFailing: othersFailing(id, check, byStory),
  };
  return SUGGESTIONS.find(([matches]) => matches(pattern))?.[1](pattern) ?? null;
}

/** A check that is broken for everyone has not passed since. Otherwise each story failed it in its own way. */
function othersFailing(id: string, check: CheckResult | undefined, byStory: Map<string, IterationEvent[]>): string[] {
  if (!check) return [];
  const since = byStory.get(id)?.[0]?.time ?? "";
  const lasts = [...byStory.values()].flatMap((iterations) => iterations.at(-1) ?? []);
  const ranIt = lasts.filter(
    ({ story, checks }) => story !== id && checks.some(({ command }) => command === check.command),
  );
  const failing = ranIt.filter((iteration) => failedCheck(iteration)?.command === check.command);
  const earliest = [since, ...failing.map(({ time }) => time)].sort()[0] ?? "";
  const passedSince = ranIt.some((iteration) => !failing.includes(iteration) && iteration.time > earliest);
  return passedSince ? [] : failing.map(({ story }) => story);
}
