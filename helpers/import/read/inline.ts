// The text inside one line of Markdown, and the text of a tracker's HTML.
import { compile } from "html-to-text";
import MarkdownIt from "markdown-it";
import { oneLine } from "../strings.ts";

const parser = new MarkdownIt("zero", { html: true }).enable(["backticks", "emphasis", "link", "html_inline"]);
parser.normalizeLink = (url: string): string => url;

export interface Inline {
  /** Without bold and link targets. All else stays as typed, since `__init__` and `<div>` may be what is meant. */
  text: string;
  links: string[];
  /** The bold text that it opens with. */
  boldOpening?: string;
}

export function readInline(source: string): Inline {
  const line = oneLine(source);
  const inline: Inline = { text: "", links: [] };
  if (!/[*_[<]/.test(line)) return { ...inline, text: line };
  const tokens = parser.parseInline(line, {})[0]?.children ?? [];
  let bold: "none" | "opening" | "inside" | "glob" = "none";
  for (const [at, token] of tokens.entries()) {
    if (token.markup === "**" || /^<\/?(?:b|strong)>$/.test(token.content)) {
      // The stars of `src/**/a and lib/**/b` are no emphasis.
      const opens = token.nesting === 1 || /^<\w/.test(token.content);
      if (opens) bold = tokens[at + 1]?.content.startsWith("/") ? "glob" : inline.text === "" ? "opening" : "inside";
      else if (bold === "opening") inline.boldOpening ??= inline.text;
      if (bold === "glob") inline.text += token.markup;
    } else if (token.type === "link_open") inline.links.push(token.attrGet("href") ?? "");
    else if (token.type === "code_inline") inline.text += token.markup + token.content + token.markup;
    else inline.text += token.markup + token.content;
  }
  return { ...inline, text: inline.text.trim().replace(/^([*_])([^*_]+)\1$/, "$2") };
}

export function plain(source: string): string {
  return readInline(source).text;
}

/** Like `plain`, with the targets of its links after it. */
export function plainWithLinks(source: string): string {
  const { text, links } = readInline(source);
  return links.length > 0 ? `${text} (${links.join(", ")})` : text;
}

const htmlToText = compile({
  wordwrap: false,
  limits: { maxDepth: 200, ellipsis: "[nested too deeply to import]" },
  selectors: [
    { selector: "ul", options: { itemPrefix: "- " } },
    { selector: "table", format: "dataTable", options: { uppercaseHeaderCells: false } },
    ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
  ],
});

/** Some trackers export their rich text as HTML. Text that only mentions a tag is left alone. */
export function withoutHtml(text: string): string {
  const isHtml = /^<(?:div|p|ul|ol|h\d)\b/i.test(text) && /<\/(?:div|p|ul|ol|table)>$/i.test(text.trimEnd().slice(-10));
  return isHtml ? htmlToText(text) : text;
}
