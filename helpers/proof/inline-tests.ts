// Tests that live inside source files.

/** Rust's tests and doctests, Python's doctests, Vitest's in-source tests, and Zig's and D's. */
export const INLINE_TEST = String.raw`#\[(cfg\(test\)|([a-z_]+::)?test)\]|^ *//[/!] .*assert|^ *>>> |import\.meta\.vitest|^test "|^unittest`;
export const INLINE_TEST_FILES = ["*.rs", "*.py", "*.ts", "*.js", "*.zig", "*.d"];

/** A test module at the top level of a Rust file. Its closing brace is the first at the start of a line. */
const RUST_TEST_MODULE = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?mod \w+ \{(?:.*\}$|[\s\S]*?^\})\n?/gm;

export interface Halves {
  code: string;
  tests: string;
}

/** A Rust file's test modules can be swapped apart from its code. No other inline tests can. */
export function splitInlineTests(path: string, text: string): Halves {
  if (!path.endsWith(".rs")) return { code: text, tests: "" };
  return { code: text.replace(RUST_TEST_MODULE, "").trimEnd(), tests: text.match(RUST_TEST_MODULE)?.join("\n") ?? "" };
}

export function joinInlineTests({ code, tests }: Halves): string {
  return tests ? `${code}\n\n${tests}` : `${code}\n`;
}

export function mayHoldInlineTests(path: string): boolean {
  return INLINE_TEST_FILES.some((glob) => path.endsWith(glob.slice(1)));
}

export function countInlineTests(path: string, text: string): number {
  return (mayHoldInlineTests(path) && text.match(new RegExp(INLINE_TEST, "gm"))?.length) || 0;
}
