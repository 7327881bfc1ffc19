// Plain text: a story on each line, with its criteria indented or bulleted under it.
import { most } from "../collections.ts";
import { type Draft, newDraft, type Remark } from "../draft.ts";
import type { Document } from "../read/document.ts";
import { holdsOpenBox } from "../story/boxes.ts";
import { labelOf, seriesTest } from "../story/label.ts";
import { LIST_MARKER, takeCheckbox } from "../story/line.ts";
import { addBoxSign } from "../story/state.ts";
import { setTitle } from "../story/title.ts";
import { oneLine, wordCount } from "../strings.ts";
import { namesBacklog } from "../words/headings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { loose, marked, possible, type Shape, type Verdict } from "./shape.ts";

const RULE = /^\s*[-=_*~]{3,}\s*$/;

export const lines: Shape = {
  name: "lines",
  story: "a line of text",
  find(document) {
    if (!document.markdown) return undefined;
    const all = document.text.split("\n");
    const remarks: Remark[] = [];
    const kept = all.filter((line, at) => {
      if (!/[\p{L}\p{N}]/u.test(line)) return false;
      const isHeading =
        /^\s*(?:#(?!\d)|\/\/)/.test(line) || RULE.test(all[at + 1] ?? "") || isCaption(line, all[at + 1]);
      if (isHeading) remarks.push(["Left out as headings or comments", line.trim()]);
      return !isHeading;
    });
    const entries = entriesOf(kept);

    return {
      ...fitOf(document, kept),
      count: entries.length,
      read: () => ({ drafts: draftsOf(entries), remarks }),
    };
  },
};

function fitOf({ format, markdown, text }: Document, kept: string[]): Verdict {
  if (/^\s*<[?!a-z]/i.test(text) || isProse(kept)) return possible("the text is prose or markup");
  if (format === "plain text") return marked("the file is plain text");
  // A file of bare lines is plain text, whatever it is called.
  const isBare = markdown?.blocks.every((block) => block.kind === "text" || block === markdown.title);
  return isBare && kept.length > 2 && !kept.some((line) => /[.!?。:]$/.test(line))
    ? loose("the file has only bare lines")
    : possible("the file is Markdown");
}

/** Each is a story's line, and then its criteria. */
function entriesOf(kept: string[]): string[][] {
  const entries: string[][] = [];
  const margin = kept.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const hasPlainLines = !LIST_MARKER.test(kept[0] ?? "");
  for (const line of kept) {
    const isUnder =
      line.search(/\S/) > margin + 1 || line[margin] === "\t" || (hasPlainLines && LIST_MARKER.test(line));
    // A lone `x` is how todo.txt marks a finished line, but `x axis` is a subject.
    const text = oneLine(line.replace(LIST_MARKER, "").replace(/^x (?!\p{Ll})/u, "[x] "));
    const above = isUnder ? entries.at(-1) : undefined;
    if (above) above.push(text);
    else entries.push([text]);
  }
  return entries;
}

function draftsOf(entries: string[][]): Draft[] {
  const inSeries = seriesTest(entries.map(([line = ""]) => labelOf(takeCheckbox(line).text)));
  return entries.map(([line = "", ...criteria]) => {
    const draft = {
      ...newDraft(),
      criteria: criteria.map((criterion) => takeCheckbox(criterion).text),
      hasOpenBoxes: holdsOpenBox(criteria),
    };
    const { box, text } = takeCheckbox(line);
    const label = labelOf(text);
    addBoxSign(draft, box);
    const { id, rest = text } = label?.rest && inSeries(label) ? label : {};
    draft.id = id;
    setTitle(draft, rest);
    return draft;
  });
}

/** `Backlog`, or a short line that ends in a colon and has no criteria under it. */
function isCaption(line: string, next: string = ""): boolean {
  if (wordCount(line) > 4) return false;
  if (/[:：]$/.test(line.trimEnd()) && !/^\s/.test(next)) return true;
  return /^(?:(?:my|our|product|sprint) )?(?:user )?\p{L}+$/iu.test(line.trim()) && namesBacklog(line);
}

/** Paragraphs show as lines of several sentences, or as sentences that run on from one line to the next. */
function isProse(kept: string[]): boolean {
  const sample = kept.slice(0, 200).map((line) => line.trim().slice(0, 2000));
  if (most(sample, isStorySentence)) return false;
  const isCapitalised = sample.some((line) => /^\p{Lu}/u.test(line));
  const running = sample.filter((line, at) => {
    const previous = sample[at - 1] ?? "";
    const isWrapped = isCapitalised && previous.length > 40 && !/[.!?:]$/.test(previous) && /^\p{Ll}/u.test(line);
    const runsOn = isWrapped || (previous.endsWith(",") && !line.endsWith(","));
    return runsOn || (wordCount(line) > 20 && /\p{Ll}[.!?] \p{Lu}|。./u.test(line)) || /[{}]$|\);$/.test(line);
  });
  return running.join("").length * 4 > sample.join("").length;
}
