import { labelOf } from "../label.ts";
import { wordCount } from "../strings.ts";
import { isStorySentence, kindOf } from "../words/kinds.ts";
import { readBody } from "./body.ts";
import { namedOf, plain } from "./inline.ts";
import { partsOf } from "./parts.ts";
import { unstruck } from "./story.ts";
import { type Block, type Item, listsIn } from "./tree.ts";

export const textOf = (item: Item): string => unstruck(plain(item.text.slice(0, 400)));
export const innerItems = (item: Item): Item[] => listsIn(item.blocks).flatMap((list) => list.items);

export function hasId(item: Item): boolean {
  const label = labelOf(textOf(item));
  const kind = label && kindOf(label.word);
  if (!label?.id || kind === "aside" || kind === "part" || kind === "group") return false;
  return kind === "story" || (label.style === "code" && (item.box !== undefined || label.word.endsWith("-")));
}

/** It has named criteria, or is a story's sentence. */
export function isFormed(item: Item): boolean {
  const text = textOf(item);
  const sentence = labelOf(text)?.rest ?? text;
  if (isStorySentence(text) || isStorySentence(sentence) || /^(?:an? |the )?users? can /i.test(sentence)) return true;
  return (item.blocks.length > 0 || item.text.includes("\n")) && readBody(partsOf(splitItem(item).blocks)).formed;
}

/** Something is listed under a name, such as `**Kriteerit:**`, or ticked off under a number. */
export function isStructured(item: Item): boolean {
  return innerItems(item).some(
    (inner) => (item.number && inner.box) || (namedOf(inner.text)?.value === "" && inner.blocks.length > 0),
  );
}

/** The title is the first sentence as typed. A bold opening, or a named line under it, ends it sooner. */
export function splitItem(item: Item): { title: string; blocks: Block[] } {
  const lines = item.text.split("\n");
  // A wrapped line is long, and what it wraps onto seldom starts with a capital.
  const [first = "", second = ""] = lines;
  const wholeLine = first.endsWith("**") || (first.length < 60 && /^\p{Lu}\p{Ll}/u.test(second));
  const end = lines.findIndex(
    (line, at) => at > 0 && (wholeLine || namedOf(line) || isStorySentence(line) || /^\*\*/.test(line)),
  );
  let title = lines.slice(0, end < 0 ? undefined : end).join(" ");
  let rest = end < 0 ? "" : lines.slice(end).join("\n");
  const [, bold = "", after = ""] =
    /^\*\*([^*]{1,200})\*\*(?:(?<=[:：.]\*\*)| ?[:：]| [—–-]|(?= As an? )) (.+)$/.exec(title) ?? [];
  if (wordCount(labelOf(bold.replace(/[:：.]$/, ""))?.rest ?? bold) > (item.box ? 1 : 0) && wordCount(after) > 2) {
    [title, rest] = [bold, `${after}\n${rest}`.trim()];
  }
  return { title: plain(title), blocks: rest ? [{ type: "paragraph", text: rest }, ...item.blocks] : item.blocks };
}
