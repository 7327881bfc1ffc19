import MarkdownIt, { type Options } from "markdown-it";
import type Token from "markdown-it/lib/token.mjs";
import { MAX_DEPTH, MAX_PIECES, tooDeep, tooManyPieces } from "../limits.ts";
import { labelOf } from "../story/label.ts";
import { nameAndValue, takeCheckbox } from "../story/line.ts";
import { isStorySentence } from "../words/kinds.ts";
import { plain } from "./inline.ts";
import type { Block } from "./outline.ts";

// Blocks only. The rules for quotes and link definitions take quadratic time on hostile text, and HTML such as
// `<details>` hides nothing from a reader, so all three are read as paragraphs.
const parser = new MarkdownIt("default", { html: true, maxNesting: Infinity } as Options);
parser.core.ruler.enableOnly(["block"]);
parser.block.ruler.disable(["blockquote", "reference", "html_block"]);
parser.block.State = class extends parser.block.State {
  override push(type: string, tag: string, nesting: Token["nesting"]): Token {
    // A level of nesting is a list and an item, and an item is five tokens.
    if (type === "list_item_open" && this.level > MAX_DEPTH * 2) throw tooDeep();
    if (this.tokens.length > MAX_PIECES * 2) throw tooManyPieces("items and table cells");
    return super.push(type, tag, nesting);
  }
};

// Templates keep sample stories in comments, so a comment is one block whatever it holds.
parser.block.ruler.before(
  "heading",
  "comment",
  (state, start, end, silent) => {
    if (!state.src.startsWith("<!--", (state.bMarks[start] ?? 0) + (state.tShift[start] ?? 0))) return false;
    if (silent) return true;
    let last = start;
    while (last < end - 1 && !state.getLines(last, last + 1, 0, false).includes("-->")) last++;
    state.line = last + 1;
    state.push("comment", "", 0).map = [start, state.line];
    return true;
  },
  { alt: ["paragraph"] },
);

// Markdown runs an unindented line on into the item above it. Who writes `**Priority:** High` there does not mean that.
parser.block.ruler.before(
  "heading",
  "field",
  (state, start, _end, silent) => {
    if (!silent || state.sCount[start] !== 0 || state.blkIndent === 0) return false;
    return standsAlone(state.src.slice(state.bMarks[start], state.eMarks[start]));
  },
  { alt: ["paragraph"] },
);

export function parseMarkdown(markdown: string): Block {
  const text = straighten(markdown);
  const lines = text.split("\n");
  const tokens = parser.parse(text, {});
  const root: Block = { kind: "document", source: "", spaced: false, text: "", plain: "", depth: 0, children: [] };
  let open = root;

  const add = (kind: Block["kind"], [from, to]: [number, number], content: string = ""): Block => {
    const source = lines.slice(from, to).join("\n").trimEnd();
    const spaced = kind === "heading" || lines[from - 1]?.trim() === "";
    const block: Block = { kind, source, spaced, depth: 0, children: [], parent: open, ...wordsOf(content) };
    open.children.push(block);
    return block;
  };
  const addParagraph = (from: number, content: string): void => {
    for (const piece of piecesOf(content)) {
      const range: [number, number] = [from, from + piece.length];
      const text = piece.join("\n");
      if (open.kind === "item" && open.source === "" && open.children.length === 0) {
        const { box, text: rest } = takeCheckbox(text);
        Object.assign(open, { box, source: lines.slice(...range).join("\n"), ...wordsOf(rest) });
      } else add("text", range, text);
      from += piece.length;
    }
  };

  for (const [at, token] of tokens.entries()) {
    const range = token.map ?? [0, 0];
    const content = tokens[at + 1]?.content ?? "";
    if (token.type === "heading_open" && open.kind !== "item" && !content.includes("\n")) {
      const depth = Number(token.tag[1]);
      while (open.parent && open.depth >= depth) open = open.parent;
      const { box, text } = takeCheckbox(content);
      open = Object.assign(add("heading", range, text), { depth, box });
    } else if (token.type === "heading_open" || token.type === "paragraph_open") addParagraph(range[0], content);
    else if (token.type === "list_item_open") {
      open = Object.assign(add("item", [range[0], range[0]]), { number: token.info || undefined });
    } else if (token.type === "table_open") open = add("table", range);
    else if (token.type === "tr_open") open = Object.assign(add("row", [0, 0]), { cells: [] });
    else if (token.type === "th_open" || token.type === "td_open") open.cells?.push(content);
    else if (/^(?:list_item|table|tr)_close$/.test(token.type)) {
      // A stray dash, or a template's unfilled box, says nothing.
      if (open.kind === "item" && open.text === "" && open.children.length === 0) open.parent?.children.pop();
      open = open.parent ?? root;
    } else if (/^(?:fence|code_block|comment)$/.test(token.type)) add("verbatim", range).text = token.content;
  }
  return root;
}

function wordsOf(text: string): Pick<Block, "text" | "plain" | "label" | "named"> {
  const line = plain(text);
  // A tag such as `[DONE]` may stand before the id.
  const bare = line.replaceAll("~~", "");
  const label = labelOf(bare) ?? labelOf(bare.replace(/^\[[^\]]{1,20}\] /, ""));
  return { text, plain: line, label, named: nameAndValue(text) };
}

/** Undoes what word processors and chat windows make of lists and headings, and drops markup that holds no text. */
function straighten(text: string): string {
  return text
    .replace(/^([ \t\u00a0]*)(?:[•◦▪‣][ \t\u00a0]|・|(?=[☐☑☒]|\[[ xX]\] ))/gm, "$1- ")
    .replace(/^[ \u00a0]*(?:[-*+]|#{1,6}|\d{1,9}[.)])[ \u00a0\u3000](?:\[\u00a0\])?/gm, (start) =>
      start.replace(/[\u00a0\u3000]/g, " "),
    )
    .replace(/^(#{2,6}(?=\p{L})| *[-*](?=\[[ xX]\]))/gmu, "$1 ")
    .replace(/^(?:<\/?details(?: open)?>|<!-- [A-Z_:]+(?:BEGIN|END) -->)/gm, "")
    .replace(/^ *<summary>(.*)<\/summary>$/gm, "$1");
}

/** A field, a story's sentence or a line with an id is a block of its own, even with no blank line before it. */
function standsAlone(line: string): boolean {
  return nameAndValue(line) !== undefined || hasOwnId(line) || isStorySentence(line);
}

function hasOwnId(line: string): boolean {
  const label = labelOf(plain(line.slice(0, 200)));
  return label?.id !== undefined && label.style !== "number" && /^(?:\*\*|<b>)|^.{1,40}(?:[:：]| [—–-] )/.test(line);
}

/** The lines of a paragraph, cut where one stands alone. Only prose runs on from one line to the next. */
function piecesOf(paragraph: string): string[][] {
  const pieces: string[][] = [];
  let runsOn = false;
  for (const line of paragraph.split("\n").map((each) => each.trim())) {
    if (runsOn && !standsAlone(line)) pieces.at(-1)?.push(line);
    else pieces.push([line]);
    // A long field may have been wrapped.
    const isProse = !nameAndValue(line) || line.length > 60;
    runsOn = isProse && !hasOwnId(line);
  }
  return pieces;
}
