import fc from "fast-check";
import MarkdownIt from "markdown-it";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { dollars, tokenCount } from "../../cli/views/format.ts";
import { code, text } from "../../cli/views/report/markdown-text.ts";
import { safeLine, safeOutput, safeText } from "../../helpers/terminal/text.ts";
import { fit, pad, wrap } from "../../helpers/terminal/width.ts";

const textFrom = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30, size: "max" });
const holds = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 300 });

test("control characters are spelled out, and all else is kept", () => {
  expect(safeText("a\x1b[2J\x9b\r\u202e\r\n\té👩‍👩‍👧")).toBe("a\\x1b[2J\\x9b\\x0d\\u202e\n\té👩‍👩‍👧");
  expect(safeLine("a\n\tb")).toBe("a b");
  expect(safeOutput("\x1b[1;31mred\x1b[0m\r\n\x1b]0;title\x07 1%\r100%\n\x1bc")).toBe("red\n100%\n\\x1bc");
  holds(
    fc.string({ unit: "binary-ascii" }),
    (raw) => !/\p{Cc}/u.test(safeLine(raw) + safeOutput(raw).replaceAll("\n", "")),
  );
});

test("fitted, padded and wrapped text keeps to its columns and its characters", () => {
  expect([fit("abc", 3), fit("abcd", 3), fit("日本語", 4), fit("👩‍👩‍👧👩‍👩‍👧", 3), fit("a", 0)]).toEqual([
    "abc",
    "ab…",
    "日…",
    "👩‍👩‍👧…",
    "",
  ]);
  expect(wrap("one two three", 7)).toEqual(["one two", "three"]);
  holds(textFrom("a", " ", "日", "e\u0301", "👩‍👩‍👧", "🇯🇵"), fc.integer({ min: 2, max: 30 }), (line, columns) => {
    expect(stringWidth(pad(fit(line, columns), columns))).toBe(columns);
    const lines = wrap(line, columns);
    expect(lines.filter((part) => stringWidth(part) > columns)).toEqual([]);
    expect(lines.join("").replaceAll(" ", "")).toBe(line.normalize().replaceAll(" ", ""));
  });
});

test("any text comes back from Markdown as it went in", () => {
  const markdown = new MarkdownIt({ html: true });
  const read = (source) =>
    markdown
      .parse(source, {})
      .flatMap(({ children }) => children ?? [])
      .map(({ content }) => content)
      .join("");
  holds(textFrom(..."a1 \\`*_[]()<>|~&$#@!-+=.:", "http://", "&amp;", ":x:"), (raw) => {
    expect(read(text(raw))).toBe(raw.trim());
    if (raw.trim()) expect(read(`- x ${code(raw)}`)).toBe(`x ${raw}`);
  });
});

test("figures round without lying", () => {
  expect([999, 1000, 9960, 999_600, 2e9].map(tokenCount)).toEqual(["999", "1.0k", "10k", "1.0M", "2.0B"]);
  expect([0.00001, 0.004, 12.345].map(dollars)).toEqual(["$0.0001", "$0.0040", "$12.35"]);
});
