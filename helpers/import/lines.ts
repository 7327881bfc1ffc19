// Plain text: a story on each line, with its criteria indented or bulleted under it.
import { countOf } from "../wording.ts";
import { most } from "./collections.ts";
import { type Draft, newDraft, nothingIn, type Reading, type Remark } from "./draft.ts";
import { LIST_MARKER } from "./fields.ts";
import { labelOf, seriesTest } from "./label.ts";
import { MAX_STORIES, tooManyStories } from "./limits.ts";
import { oneLine, wordCount } from "./strings.ts";
import { setTitle, takeCheckbox } from "./title.ts";
import { isStorySentence, kindOf } from "./words/kinds.ts";

const RULE = /^\s*[-=_*~]{3,}\s*$/;

export function read(text: string): Reading {
  const all = text.split("\n");
  const remarks: Remark[] = [];
  const lines = all.filter((line, at) => {
    if (!/[\p{L}\p{N}]/u.test(line)) return false;
    const heading = /^\s*(?:#(?!\d)|\/\/)/.test(line) || RULE.test(all[at + 1] ?? "") || isCaption(line, all[at + 1]);
    if (heading) remarks.push(["Left out as headings or comments", line.trim()]);
    return !heading;
  });
  if (/^\s*<[?!a-z]/i.test(text)) return nothingIn("HTML or XML");
  if (isProse(lines)) return nothingIn(`${countOf(lines.length, "line")} of running text`);

  const entries = entriesOf(lines);
  const inSeries = seriesTest(entries.map((entry) => labelOf(entry.text)));
  const drafts = entries.map(({ text, draft }) => {
    const label = labelOf(text);
    if (label?.rest && inSeries(label)) draft.id = label.id;
    setTitle(draft, draft.id && label ? label.rest : text, remarks, draft.status);
    return draft;
  });
  return {
    format: drafts.length > 0 ? "plain text, a story on each line" : "only headings",
    drafts,
    remarks,
    kind: "loose",
  };
}

function entriesOf(lines: string[]): { text: string; draft: Draft }[] {
  const entries: { text: string; draft: Draft }[] = [];
  const margin = lines.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
  const hasPlainLines = !LIST_MARKER.test(lines[0] ?? "");
  for (const line of lines) {
    // A lone `x` is how todo.txt marks a finished line.
    const { box, text } = takeCheckbox(oneLine(line.replace(LIST_MARKER, "").replace(/^x /, "[x] ")));
    const above = entries.at(-1)?.draft;
    if (
      above &&
      (line.search(/\S/) > margin + 1 || line[margin] === "\t" || (hasPlainLines && LIST_MARKER.test(line)))
    ) {
      above.criteria.push(text);
    } else if (entries.push({ text, draft: { ...newDraft(), status: box } }) > MAX_STORIES) throw tooManyStories();
  }
  return entries;
}

/** `Backlog`, or a short line that ends in a colon and has no criteria under it. */
function isCaption(line: string, next: string = ""): boolean {
  if (wordCount(line) > 4 || LIST_MARKER.test(line)) return false;
  if (/[:：]$/.test(line.trimEnd()) && !/^\s/.test(next)) return true;
  return /^\s*(?:(?:my|our|product|sprint) )?(?:user )?\p{L}+\s*$/iu.test(line) && kindOf(line) === "story";
}

/** Paragraphs show as lines of several sentences, or as sentences that run on from one line to the next. */
function isProse(lines: string[]): boolean {
  const sample = lines.slice(0, 200).map((line) => line.trim().slice(0, 2000));
  if (most(sample, isStorySentence)) return false;
  const capitalised = sample.some((line) => /^\p{Lu}/u.test(line));
  const running = sample.filter((line, at) => {
    const previous = sample[at - 1] ?? "";
    const runsOn = capitalised && previous.length > 50 && !/[.!?:]$/.test(previous) && /^\p{Ll}/u.test(line);
    return runsOn || (wordCount(line) > 20 && /\p{Ll}[.!?] \p{Lu}|。./u.test(line)) || /[{}]$|\);$/.test(line);
  });
  return running.join("").length * 4 > sample.join("").length;
}
