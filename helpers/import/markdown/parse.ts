import MarkdownIt, { type Options } from "markdown-it";
import type Token from "markdown-it/lib/token.mjs";
import { labelOf } from "../label.ts";
import { MAX_DEPTH, MAX_PIECES, tooDeep, tooManyPieces } from "../limits.ts";
import { takeCheckbox } from "../title.ts";
import { fieldNamed } from "../words/fields.ts";
import { kindOf } from "../words/kinds.ts";
import { namedOf, plain } from "./inline.ts";
import { type Block, BOLD_LINE_DEPTH, type Item, type Section } from "./tree.ts";

// An item is five tokens, so this leaves room for 10,000 stories of forty items.
const MOST_TOKENS = MAX_PIECES * 2;

// Blocks only. The rules for quotes and link definitions take quadratic time on hostile text, and neither holds
// stories, so both are read as paragraphs.
const parser = new MarkdownIt("default", { html: true, maxNesting: Infinity } as Options);
parser.core.ruler.enableOnly(["block"]);
parser.block.ruler.disable(["blockquote", "reference", "html_block"]);
parser.block.State = class extends parser.block.State {
  override push(type: string, tag: string, nesting: Token["nesting"]): Token {
    // A level of nesting is a list and an item.
    if (type === "list_item_open" && this.level > MAX_DEPTH * 2) throw tooDeep();
    if (this.tokens.length > MOST_TOKENS) throw tooManyPieces("items and table cells");
    return super.push(type, tag, nesting);
  }
};
// Templates keep sample stories in comments. Other HTML, such as `<details>`, hides nothing from a reader.
parser.block.ruler.before(
  "heading",
  "comment",
  (state, start, end, silent) => {
    const line = (at: number): string => state.getLines(at, at + 1, 0, false);
    if (!state.src.startsWith("<!--", (state.bMarks[start] ?? 0) + (state.tShift[start] ?? 0))) return false;
    if (silent) return true;
    let last = start;
    while (last < end - 1 && !line(last).includes("-->")) last++;
    state.line = last + 1;
    return true;
  },
  { alt: ["paragraph"] },
);

// Markdown runs an unindented line on into the item above it. Authors who write `**Priority:** High` there do not mean that.
parser.block.ruler.before(
  "heading",
  "field",
  (state, start, _end, silent) => {
    if (!silent || (state.sCount[start] ?? 0) > 0 || state.blkIndent === 0) return false;
    const line = state.src.slice(state.bMarks[start], state.eMarks[start]);
    return /^(?:\*\*|<\/?details)/.test(line) || fieldNamed(namedOf(line)?.name ?? "") !== undefined;
  },
  { alt: ["paragraph"] },
);

export function parseMarkdown(text: string): Section {
  const tokens = parser.parse(straighten(text), {});
  const root: Section = { depth: 0, heading: "", blocks: [], sections: [] };
  let section = root;
  const items: Item[] = [];
  const blocks = (): Block[] => (items.at(-1) ?? section).blocks;

  const openSection = (depth: number, content: string): void => {
    while (section.parent && section.depth >= depth) section = section.parent;
    const title = plain(content);
    // A sign such as ✅ decorates many a heading that is no story, so only brackets are a checkbox here.
    const { box, text: heading } = title.startsWith("[") ? takeCheckbox(title) : { box: undefined, text: title };
    const opened: Section = { depth, heading, box, blocks: [], sections: [], parent: section };
    section.sections.push(opened);
    section = opened;
  };
  const addParagraph = (content: string): void => {
    const item = items.at(-1);
    if (item && item.text === "" && item.blocks.length === 0) Object.assign(item, takeCheckbox(content));
    else if (content !== "") blocks().push({ type: "paragraph", text: content });
  };

  for (const [at, token] of tokens.entries()) {
    const last = blocks().at(-1);
    const opener = tokens[at - 1];
    if (token.type.endsWith("_list_open")) blocks().push({ type: "list", items: [] });
    else if (token.type === "list_item_open" && last?.type === "list") {
      const item: Item = { number: token.info || undefined, text: "", blocks: [] };
      last.items.push(item);
      items.push(item);
    } else if (token.type === "list_item_close") items.pop();
    else if (token.type === "table_open") blocks().push({ type: "table", rows: [] });
    else if (token.type === "tr_open" && last?.type === "table") last.rows.push([]);
    else if (token.type === "fence" || token.type === "code_block") {
      const fence = token.markup || "```";
      blocks().push({ type: "code", text: `${fence}${token.info}\n${token.content}${fence}` });
    } else if (token.type !== "inline") continue;
    else if (last?.type === "table" && /^t[hd]$/.test(opener?.tag ?? "")) last.rows.at(-1)?.push(token.content);
    else if (items.length > 0) addParagraph(tidy(token.content));
    else if (opener?.type === "heading_open" && !token.content.includes("\n")) {
      openSection(Number(opener.tag[1]), token.content);
    } else {
      for (const part of splitAtStoryLines(
        tidy(token.content),
        section.depth <= 1 || section.depth === BOLD_LINE_DEPTH,
      )) {
        if (part.isHeading) openSection(BOLD_LINE_DEPTH, part.text);
        else addParagraph(part.text);
      }
    }
  }
  return root;
}

/** What word processors and chat windows make of lists and headings. */
function straighten(text: string): string {
  return text
    .replace(/^([ \t\u00a0]*)(?:[•◦▪‣][ \t\u00a0]|・|(?=[☐☑☒]|\[[ xX]\] ))/gm, "$1- ")
    .replace(
      /^(?=.{0,80}[\u00a0\u3000])[ \u00a0]*(?:(?:[-*+]|#{1,6}|\d{1,9}[.)])[ \u00a0\u3000](?:\[\u00a0\])?)?/gm,
      (start) => start.replace(/[\u00a0\u3000]/g, " "),
    )
    .replace(/^(#{2,6})(?=\p{L})/gmu, "$1 ")
    .replace(/^( *[-*])(?=\[[ xX]\])/gm, "$1 ");
}

function tidy(paragraph: string): string {
  return paragraph
    .split("\n")
    .map((line) => line.replace(/<\/?(?:details|summary|div|p|a name[^<>]{0,80})(?: open)?>/g, "").trim())
    .map((line) => line.replace(/^> ?|^\[[^\]]{1,100}\]: \S{1,500}(?: ".*")?$/, ""))
    .join("\n")
    .trim();
}

/** A line such as `**US-001: Log in**` opens a story as a heading would. Outside any section it need not be bold. */
function splitAtStoryLines(paragraph: string, isOutermost: boolean): { text: string; isHeading: boolean }[] {
  const parts: { text: string; isHeading: boolean }[] = [];
  for (const line of paragraph.split("\n")) {
    const label = labelOf(plain(line.slice(0, 200)));
    const kind = label?.id ? kindOf(label.word) : undefined;
    const bold = /^(?:<b>|\*\*)/.test(line);
    const separated = /^[^:：]{1,40}[:：]|^.{1,40} [—–-] /.test(line);
    const last = parts.at(-1);
    if (
      label?.id &&
      kind !== "part" &&
      kind !== "aside" &&
      (bold || (separated && (kind === "story" || (isOutermost && /^\p{Lu}+-$/u.test(label.word)))))
    ) {
      parts.push({ text: line, isHeading: true });
    } else if (last && !last.isHeading) last.text += `\n${line}`;
    else parts.push({ text: line, isHeading: false });
  }
  return parts;
}
