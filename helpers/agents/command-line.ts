// An agent's command line, as a person types it, and the runner that it stands for.
import { split } from "shlex";
import type { Runner } from "../backlog/types.ts";
import { shellWord } from "../terminal/shell-words.ts";

const SENTINELS = ["{PROMPT}", "{PROMPT_FILE}"];
const SHELL_OPERATOR = /^(?:\|\|?|&&?|;|<|[12]?>>?|2>&1)$/;

/** iannuttall/ralph gives its agent a file, `{prompt}`. This reads it, with the escapes of a config.sh or without. */
const PROMPT_TEXT = /(\\?"|)\\?(?:\$\((?:cat +|< *)(["']?)\{prompt\}\2\)|`cat +\{prompt\}`)\1/g;
const PROMPT_REDIRECT = /\s<\s*(["']?)\{prompt\}\1\s*$/;

/** What a command line runs, or its fault as the end of a sentence about it. Nothing in it is expanded. */
export function parseAgentCommand(commandLine: string): { runner: Runner } | { fault: string } {
  const redirectsPrompt = PROMPT_REDIRECT.test(commandLine);
  const inOurTerms = commandLine
    .replace(PROMPT_REDIRECT, "")
    .replace(PROMPT_TEXT, "{PROMPT}")
    .replaceAll("{prompt}", "{PROMPT_FILE}");
  let words: string[];
  try {
    words = split(withPathsEscaped(inOurTerms));
  } catch {
    return { fault: "has a quote that is not closed, or ends with a backslash" };
  }

  const [command = "", ...args] = words;
  const fault = faultIn(command, args);
  if (fault) return { fault };
  const placesPrompt = args.some((word) => SENTINELS.includes(word));
  if (redirectsPrompt || (args.at(-1) === "-" && !placesPrompt)) {
    if (args.length === 0) return { fault: "needs an argument, which prd.json requires even with the prompt on stdin" };
    return { runner: { command, args, stdin: true } };
  }
  return { runner: { command, args: placesPrompt ? args : [...args, "{PROMPT}"] } };
}

export function commandLineOf({ command, args }: Runner): string {
  return [command, ...args].map((word) => (SENTINELS.includes(word) ? word : shellWord(word))).join(" ");
}

function faultIn(command: string, args: string[]): string | undefined {
  if (!command || SENTINELS.includes(command)) return "must start with a program, as in: my-agent -p {PROMPT}";
  if (args.includes("")) return "has an empty argument, which prd.json cannot hold";
  if (/^\w+=/.test(command)) return `runs with no shell. To set a variable, start it with: env ${command}`;
  const operator = args.find((word) => SHELL_OPERATOR.test(word));
  if (operator) return `runs with no shell, so ${operator} would not work. Put the command in a script`;
  const embedded = args.find((word) => !SENTINELS.includes(word) && SENTINELS.some((mark) => word.includes(mark)));
  return embedded && `has "${embedded}", but {PROMPT} and {PROMPT_FILE} are replaced only as whole arguments`;
}

const WINDOWS_PATH_START = String.raw`(?:[a-z]:\\(?!\\)|\\\\(?=[\w.?-]+\\[^\\]))`;
const PIECES = new RegExp(
  [
    `(?<path>"${WINDOWS_PATH_START}[^"]*"|(?<=^|[\\s=])${WINDOWS_PATH_START}[^\\s"']*)`,
    "'[^']*'",
    String.raw`"(?:\\.|[^"\\])*"`,
    String.raw`(?<separator>\\[\p{L}\p{N}._@])`,
    String.raw`\\.`,
  ].join("|"),
  "gisu",
);

/** A POSIX shell drops the backslashes of a Windows path. One that escapes a space, a quote or a symbol still does. */
function withPathsEscaped(commandLine: string): string {
  return commandLine.replace(PIECES, (piece, path, separator) =>
    path || separator ? piece.replaceAll("\\", "\\\\") : piece,
  );
}
