// Finds the commands that a story or a plan gives for checking the work.
import { isRecord } from "../../backlog/foreign.ts";
import { type Block, walk } from "../read/outline.ts";
import { fieldOf } from "../words/fields.ts";
import { allPartsOf } from "./parts.ts";

const PROGRAM =
  /^(?:\w+=\S+ )*(?:\.{0,2}\/\S+|npm|npx|pnpm|yarn|bunx?|deno|node|tsc|vitest|jest|python3?|pytest|uv|poetry|ruff|mypy|tox|go (?:test|build|vet|run)|cargo|make(?! (?:sure|the|an?)\b)|just|mvn|gradle|dotnet|swift|mix|bundle|rake|php|composer|bash|sh|bats|test -\w|grep|rg|jq|curl|docker|git|cd|ls|cat)(?: |$)/;
const PROSE = / (?:shows?|returns?|prints?|should|outputs?|contains?|is|are|has|with|and|[—–]) /;

/**
 * The commands in a text that says how to verify. Prose around a command may turn its meaning, as in
 * "`grep x` finds nothing", so only "Run" before it and "passes" after it are read past.
 */
export function verifyCommandsIn(text: string): string[] {
  const lines = text.replace(/\\\n\s*/g, "").split("\n");
  return lines.flatMap((line) => {
    const bare = line.trim().replace(/^(?:- )?(?:run:? |[^`:]{1,40}: (?=`))?| (?:passes|succeeds|exits 0)\.?$/gi, "");
    const quoted = /^`([^`]+)`\.?$/.exec(bare)?.[1];
    if (quoted) return PROGRAM.test(quoted) || /^[a-z][\w-]* /.test(quoted) ? [quoted] : [];
    return PROGRAM.test(bare) && !PROSE.test(bare.replace(/"[^"]*"|'[^']*'/g, "")) ? [bare] : [];
  });
}

/** The commands under names such as `Checks` and `Verify`. Their text stays where it is, as they may not be adopted. */
export function commandsIn(blocks: readonly Block[]): string[] {
  return allPartsOf(blocks).flatMap(({ field, value, blocks: inner }) => {
    if (field !== "commands" && field !== "verify") return [];
    return [{ kind: "text", text: value }, ...walk(inner)].flatMap(({ kind, text }) => {
      if (field === "verify") return verifyCommandsIn(text);
      if (kind === "verbatim") return text.split("\n").filter((line) => /^\s*[^\s#]/.test(line));
      return /^(?:[^`:]{1,40}: )?`([^`]+)`(?: [—–-] [^`]*)?$/.exec(text)?.[1] ?? [];
    });
  });
}

/** The commands in a value: strings, `{ lint: "…" }`, or `{ name: "Lint", command: "…" }`. */
export function commandsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(commandsOf);
  if (!isRecord(value)) return typeof value === "string" && !/^(?:true|false|\d*)$/.test(value) ? [value] : [];
  const commands = namedCommands(value);
  return commands.length > 0 ? commands : Object.values(value).flatMap(commandsOf);
}

export function namedCommands(object: Record<string, unknown>): string[] {
  return Object.entries(object)
    .filter(([name]) => /^(?:command|cmd|run)$/i.test(name) || fieldOf(name) === "commands")
    .flatMap(([, value]) => commandsOf(value));
}

/** `All tests pass`, but not `Rscript check.R` or `CI=1 make`. As a check, a sentence would fail every story. */
export function isSentence(text: string): boolean {
  return /^(?:\p{Lu}\p{Ll}*[ ,](?!-|\S*[./]\S+$)|\p{Lo}{4})/u.test(text);
}
