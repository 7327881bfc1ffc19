import { createRequire } from "node:module";
import type MarkdownIt from "markdown-it";
import type { Token } from "markdown-it";

export function parseMarkdown(text: string): Token[] {
  // It is the slowest to load of all that a scaffold could need, and most have no Markdown to read.
  const Parser: typeof MarkdownIt = createRequire(import.meta.url)("markdown-it");
  return new Parser({ html: true }).parse(text, {});
}
