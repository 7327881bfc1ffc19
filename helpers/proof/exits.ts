// A successful exit ends the tests that reach it before one can fail, and the checks stay green.

const EXIT_CALLS = String.raw`process\.exit|Deno\.exit|sys\.exit|os\._exit|os\.Exit|System\.exit|process::exit`;
const SUCCESSFUL_EXIT = new RegExp(String.raw`\b(${EXIT_CALLS})\(0?\)`, "g");

/** At the start of a line, so nothing guards it. */
export const UNGUARDED_EXIT = new RegExp(`^${SUCCESSFUL_EXIT.source}`, "gm");

export function countExits(code: string): number {
  return code.match(SUCCESSFUL_EXIT)?.length ?? 0;
}

/** The new code, in which each successful exit on a new line reports a failure. */
export function withNewExitsFailing(before: string, after: string): string {
  const known = new Set(before.split("\n").map((line) => line.trim()));
  return after.replace(/^.+$/gm, (line) => (known.has(line.trim()) ? line : line.replace(SUCCESSFUL_EXIT, "$1(1)")));
}
