// Our part of a pull request's body, between two marks. All around it is a person's. This is pure.

/** GitHub's limit, in characters. */
export const LONGEST_BODY = 65_536;

const END = "<!-- plop-ralph: end -->";
/** A body that was edited in a browser has CRLF line ends. A start mark whose end was deleted starts nothing. */
const OUR_PART = new RegExp(`^<!-- plop-ralph: start, (\\w+)\\b.*$(?:(?!^<!-- plop-ralph: start)[^])*?^${END}`, "m");

function startMark(isFinished: boolean): string {
  const state = isFinished ? "finished" : "unfinished";
  return `<!-- plop-ralph: start, ${state}. Write above this line or below the end. What is between them gets replaced. -->`;
}

/** Whether the feature was finished when our part was last written. Nothing if the body has no such part. */
export function wasFinished(body: string): boolean | undefined {
  const state = OUR_PART.exec(body)?.[1];
  return state === undefined ? undefined : state === "finished";
}

/** `write` is told how many characters are left for it. */
export function withOurPart(body: string, isFinished: boolean, write: (room: number) => string): string {
  const old = OUR_PART.exec(body);
  const before = old ? body.slice(0, old.index) : body && `${body}\n\n`;
  const after = old ? body.slice(old.index + old[0].length) : "";
  const around = (part: string): string => `${before}${startMark(isFinished)}\n\n${part}\n\n${END}${after}`;
  return around(write(LONGEST_BODY - around("").length).trimEnd());
}
