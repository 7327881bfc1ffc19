import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Token } from "markdown-it";
import { parseMarkdown } from "../text/markdown.ts";

const MOST_BYTES = 8192;
const MOST_CHARACTERS = 300;
const FRONT_MATTER = /^---\r?\n.*?\r?\n---\r?\n/s;

/** The first sentence of the README's opening prose, past its title, badges and banners. */
export function readmeSentence(root: string): string | undefined {
  const text = readOpening(root);
  if (!text) return undefined;
  const tokens = parseMarkdown(text.replace(FRONT_MATTER, ""));
  let headings = 0;
  let lists = 0;
  for (const [index, { type, nesting }] of tokens.entries()) {
    // What follows the second heading is about installing or using the project.
    if (type === "heading_open" && ++headings > 1) break;
    if (type.startsWith("list_item")) lists += nesting;
    const prose = type === "paragraph_open" && lists === 0 && proseOf(tokens[index + 1]?.children ?? []);
    if (!prose || prose.startsWith("[!")) continue;
    const sentence = /^.*?(?:[.!?](?= \p{Lu})|[。！？])/u.exec(prose)?.[0] ?? prose;
    return sentence.length <= MOST_CHARACTERS ? sentence : undefined;
  }
  return undefined;
}

function readOpening(root: string): string | undefined {
  try {
    const name = readdirSync(root).find((entry) => entry.toLowerCase() === "readme.md");
    if (!name) return undefined;
    const opening = readFileSync(join(root, name)).subarray(0, MOST_BYTES);
    return new TextDecoder("utf-8", { fatal: true }).decode(opening, { stream: true });
  } catch {
    // It would only have been a suggestion.
    return undefined;
  }
}

/** A paragraph's words, unless they are all links, as in a row of badges or a menu. */
function proseOf(inline: Token[]): string | undefined {
  let links = 0;
  let words = "";
  let hasOwnWords = false;
  for (const { type, nesting, content } of inline) {
    if (type.startsWith("link")) links += nesting;
    if (type.endsWith("break")) words += " ";
    if (type !== "text" && type !== "code_inline") continue;
    words += content;
    hasOwnWords ||= links === 0 && /\p{L}/u.test(content);
  }
  return hasOwnWords ? words.replace(/\s+/g, " ").trim() : undefined;
}
