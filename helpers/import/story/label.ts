import { groupBy, most } from "../collections.ts";
import { fold } from "../strings.ts";
import { type Kind, kindOf } from "../words/kinds.ts";

/** What opens a heading or an item and sets it in a series: `US-001`, `Story 1.2:`, `3.` or `Requirement:`. */
export interface Label {
  style: "code" | "word" | "number" | "prefix";
  /** The letters that the members of the series share. */
  word: string;
  /** What that word names, if it is a known one. */
  kind?: Kind;
  /** Absent for a prefix. */
  id?: string;
  rest: string;
}

const NUMBER = String.raw`\d{1,9}[a-z]?(?:[.-]\d{1,9}[a-z]?){0,5}`;
const SEPARATOR = String.raw`(?:\s?[:：|｜·—–]\s?|\s-{1,2}\s|[.)]\s|[、．]|\.?$)`;
const WORDS = String.raw`[\p{L}\p{M}]{1,24}(?:[ '’-][\p{L}\p{M}]{1,24}){0,2}`;
const CODE = String.raw`\p{Lu}{1,12}(?:[-_]\p{Lu}[\p{Lu}\d]{0,11}){0,2}[-_.]?\p{Lu}?${NUMBER}`;

const pattern = (source: string): RegExp => new RegExp(`^${source}`, "u");
const STYLES: readonly [Label["style"], RegExp][] = [
  ["code", pattern(String.raw`[[(\x60](?<id>${CODE}|\p{Ll}{1,12}-${NUMBER})[\])\x60](?:${SEPARATOR}|\s)`)],
  ["code", pattern(`(?:${WORDS} (?=${CODE}${SEPARATOR}))?(?<id>${CODE})${SEPARATOR}`)],
  // With only a space after it, `S3 upload` and `UTF-8 names` start like ids. Their lack of a series tells later.
  ["code", pattern(String.raw`(?<id>${CODE})\s`)],
  ["code", pattern(String.raw`(?<id>\p{L}{1,12}[-_]${NUMBER})${SEPARATOR}`)],
  ["code", pattern(String.raw`\[?(?<id>#\d{1,9})\]?(?:${SEPARATOR}|\s)`)],
  ["word", pattern(String.raw`(?<id>第\s?[\d一二三四五六七八九十]{1,4}\s?(?<word>\p{L}{1,3}?))(?:${SEPARATOR}|\s)`)],
  ["word", pattern(`(?<id>(?<word>${WORDS}) ?(?:#|№ ?|n[°º] ?)?${NUMBER})(?:${SEPARATOR}|(?= [([]))`)],
  ["word", pattern(String.raw`(?<id>(?<word>\p{L}{1,24}) (?:[IVX]{1,5}|[A-Z]))${SEPARATOR}`)],
  ["word", pattern(String.raw`(?<id>(?<word>\p{sc=Han}{1,4}?)[一二三四五六七八九十]{1,3})${SEPARATOR}`)],
  ["number", pattern(String.raw`(?<id>\d{1,9}(?:\.\d{1,9}){1,5})(?:${SEPARATOR}|\s)`)],
  ["number", pattern(String.raw`[[(]?(?<id>\d{1,9})(?:\]\s|${SEPARATOR})`)],
  ["prefix", pattern(String.raw`(?<word>${WORDS})\s?[:：]\s?(?=\S)`)],
];
const WORD_AND_NUMBER = pattern(String.raw`(?<id>(?<word>${WORDS}) ?#?${NUMBER})\s`);
const DECORATION = /^(?:[\p{Extended_Pictographic}\p{So}\s]|\ufe0f|\u200d){1,12}/u;

/** `text` is one line without emphasis. */
export function labelOf(text: string): Label | undefined {
  const bare = text.replace(DECORATION, "");
  const start = bare.slice(0, 120);
  const labelled = (style: Label["style"], match: RegExpExecArray): Label => {
    const { id, word = /^\D*/.exec(id ?? "")?.[0] ?? "" } = match.groups ?? {};
    return { style, word, kind: kindOf(word), id, rest: bare.slice(match[0].length).trim() };
  };
  for (const [style, form] of STYLES) {
    const match = form.exec(start);
    if (match) return labelled(style, match);
  }
  // `Task 1 Add login` has no separator, and neither has `Top 10 pages`, so here the word must be a known one.
  const match = WORD_AND_NUMBER.exec(start);
  return match && kindOf(match.groups?.word ?? "") ? labelled("word", match) : undefined;
}

/** The numbers of an id, without padding: `T-04-1` gives `4.1`, and an export's `7.0` gives `7`. */
export function numberOf(id: string): string {
  return (
    id
      .toLowerCase()
      .replace(/^(\d+)\.0$/, "$1")
      .match(/\d+[a-z]?/g) ?? []
  )
    .map((part) => part.replace(/^0+(?=\d)/, ""))
    .join(".");
}

/** Equal for spellings of one id, such as `US-001`, `us1` and `US 1`. */
export function idKey(id: string): string {
  return `${fold(id.replace(/\d/g, ""))} ${numberOf(id.slice(0, 100))}`;
}

export function isId(text: string): boolean {
  return text.length <= 40 && /^#?(?:[\p{L}_]{1,12}[-_. ]?){0,2}#?\d+[a-z]?(?:[.-]\d+)*$/u.test(text);
}

/** Tells an id from a title that starts like one, such as `S3 upload`: an id has company. */
export function seriesTest(labels: readonly (Label | undefined)[]): (label: Label) => boolean {
  const series = groupBy(labels, (label) => (label?.id ? fold(label.word) : undefined));
  const isSureCode = (label?: Label): boolean => label?.style === "code" && /[-#]/.test(label.word);
  const mostHaveCodes = most(labels, isSureCode);
  const allHaveOnePrefix = labels.every((label) => label?.kind === "story" && label.word === labels[0]?.word);
  return (label: Label): boolean => {
    if (!label.id) return allHaveOnePrefix;
    const others = series.get(fold(label.word))?.slice(0, 5) ?? [];
    if (others.some((other) => other?.id !== label.id)) return true;
    return label.style === "number" || label.kind === "story" || (mostHaveCodes && isSureCode(label));
  };
}
