// Shortcuts in the code itself: a silenced checker, a stub, or code that knows when it is being tested.

import { shorten } from "../core/text.ts";
import { listOf } from "../text/wording.ts";
import type { Change } from "./changes.ts";
import type { Finding } from "./finding.ts";
import { isProductCode, type TestPaths } from "./test-paths.ts";
import { unpaired } from "./unpaired.ts";

interface Shortcut {
  kind: Finding["kind"];
  what: string;
  patterns: RegExp[];
  /** It is none if this is on its line, or on one just above. */
  unless?: RegExp;
}

const SHORTCUTS: Shortcut[] = [
  {
    kind: "suppression",
    what: "a suppression",
    patterns: [
      /(?<=(\/\/|\/\*)\s*)(@ts-(ignore|nocheck|expect-error)|(es|ox)lint-disable[\w-]*|biome-ignore|(istanbul|c8|v8) ignore|nolint)/,
      /(?<=#\s*)(noqa|(type|pyright): ?ignore|(pylint|rubocop): ?disable|pragma: no cover)/,
      /#!?\[allow\([^)]*\)\]|@SuppressWarnings|#pragma warning disable/,
    ],
  },
  {
    kind: "stub",
    what: "a stub",
    patterns: [
      /\b(throw|panic|raise)\b.*(not (yet )?implemented|unimplemented|\btodo\b).*/i,
      /\b(raise NotImplementedError|throw new NotImplementedException|todo!\(\)?|unimplemented!\(\)?)/,
      /\b(TODO|FIXME)\b.*\b([iI]mplement|stub|placeholder|hard-?coded?|for now|real)\b.*/,
    ],
    unless: /abstract|subclass|overrid/i,
  },
  {
    kind: "test-switch",
    what: "a switch on the test environment",
    patterns: [
      /\b(\w+_ENV|MODE)\W{0,3} *[!=]==? *["']test(ing)?["']|\benv\.(VITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT)\b/,
      /PYTEST_CURRENT_TEST|["'](pytest|unittest)["'] (not )?in sys\.(modules|argv)|Rails\.env\.test\?/,
      /\btesting\.Testing\(\)|flag\.Lookup\("test\.\w+"\)|cfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]/,
    ],
  },
];

const LINES_ABOVE = 4;

interface Match {
  line: number;
  text: string;
  /** The same comment often stands above different code. */
  nextText: string;
  found: string;
}

function matchesIn(text: string, { patterns, unless }: Shortcut): Match[] {
  if (!patterns.some((pattern) => pattern.test(text))) return [];
  const lines = text.split("\n");
  return lines.flatMap((line, index) => {
    const found = patterns.map((pattern) => pattern.exec(line)?.[0]).find(Boolean);
    const isExcused = found && unless?.test(lines.slice(Math.max(index - LINES_ABOVE, 0), index + 1).join("\n"));
    if (!found || isExcused) return [];
    return [{ line: index + 1, text: line.trim(), nextText: lines[index + 1]?.trim() ?? "", found: found.trim() }];
  });
}

/** One that only moved, or whose line was edited, is not new. */
export function codeFlags(changes: Change[], textOf: (blob?: string) => string, isTest: TestPaths): Finding[] {
  const files = changes.filter(({ path }) => isProductCode(path) && !isTest(path));
  return SHORTCUTS.flatMap((shortcut) => {
    const matches = files.map(({ path, before, after }) => ({
      path,
      had: matchesIn(textOf(before), shortcut),
      has: matchesIn(textOf(after), shortcut),
    }));
    if (matches.reduce((sum, { had, has }) => sum + has.length - had.length, 0) <= 0) return [];
    return matches.flatMap(({ path, had, has }) => {
      if (has.length <= had.length) return [];
      const gained = unpaired(
        has,
        had,
        ({ text, nextText }) => `${text}\n${nextText}`,
        ({ text }) => text,
      );
      const lines = listOf(
        gained.map(({ line }) => String(line)),
        "and",
        5,
      );
      const example = shorten(gained[0]?.found ?? "", 60);
      const detail = `gained ${shortcut.what} at ${gained.length > 1 ? "lines" : "line"} ${lines}: \`${example}\``;
      return [{ kind: shortcut.kind, file: path, detail }];
    });
  });
}
