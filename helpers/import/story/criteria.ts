// Finds a story's criteria among its parts.
import { most } from "../collections.ts";
import { plainWithLinks } from "../read/inline.ts";
import { type Block, isHeading, isItem, walk } from "../read/outline.ts";
import { wordCount } from "../strings.ts";
import { isDeclaration } from "../words/trackers.ts";
import { boxesOf } from "./boxes.ts";
import { splitList } from "./line.ts";
import type { Part } from "./parts.ts";

const OPENS_SCENARIO = /^[*_]{0,2}(?:Given|GIVEN|WHEN)\b/;

export function isScenario(block: Block): boolean {
  if (block.kind === "verbatim") return /^\s*[`~]{3}(?:gherkin|feature|cucumber)/.test(block.source);
  return block.label?.kind === "criterion" ? isHeading(block) : OPENS_SCENARIO.test(block.text) && !isItem(block);
}

const itemsOf = ({ blocks }: Part): Block[] =>
  blocks.filter((block) => isItem(block) && !(block.box && isDeclaration(block.plain)));
/** Sentences, as opposed to file names or tags. */
const listsSentences = (part: Part): boolean =>
  !part.field && most(itemsOf(part), (item) => wordCount(item.plain.replace(/`[^`]{0,200}`/g, "")) >= 2);

/** Where criteria are looked for, in order. Each gives the blocks of a part that are criteria. */
const SOURCES: readonly { isSure: boolean; blocksOf(part: Part): Block[] }[] = [
  { isSure: true, blocksOf: (part) => (part.field === "criteria" ? statementsOf(part) : []) },
  { isSure: true, blocksOf: (part) => (boxesOf(part).length > 0 ? itemsOf(part) : []) },
  {
    isSure: true,
    blocksOf: ({ opener, blocks }) => (opener && isScenario(opener) ? [opener] : blocks.filter(isScenario)),
  },
  { isSure: false, blocksOf: (part) => (part.field === "verify" ? statementsOf(part) : []) },
  { isSure: false, blocksOf: (part) => (part.field === "steps" ? itemsOf(part) : []) },
  { isSure: false, blocksOf: (part) => (part.opener ? [] : itemsOf(part)) },
  { isSure: false, blocksOf: (part) => (listsSentences(part) ? itemsOf(part) : []) },
];

export interface Criteria {
  texts: string[];
  /** The blocks that they were read from. */
  blocks: Block[];
  /** The blocks that the description can do without, since the criteria say all that they do. */
  spent: Block[];
  /** They were named as criteria, or are checkboxes or scenarios. */
  isSure: boolean;
}

/** `parts` are those of the body that may hold criteria. */
export function findCriteria(body: readonly Block[], parts: readonly Part[]): Criteria {
  for (const { isSure, blocksOf } of SOURCES) {
    const found = parts.map((part) => ({ part, blocks: blocksOf(part) })).filter(({ blocks }) => blocks.length > 0);
    if (found.length === 0) continue;
    return {
      texts: found.flatMap(({ part, blocks }) => joinSteps(blocks.flatMap((block) => textsOf(block, part)))),
      blocks: found.flatMap(({ blocks }) => blocks),
      spent: spentOf(body, found),
      isSure,
    };
  }
  return { texts: [], blocks: [], spent: [], isSure: false };
}

/** Under a name for criteria: the value on its line, and its lists, scenarios and tables, or else its text. */
function statementsOf({ opener, value, blocks }: Part): Block[] {
  const flat = (inner: readonly Block[]): Block[] =>
    inner.flatMap((block) => (isHeading(block) && !isScenario(block) ? flat(block.children) : [block]));
  const all = flat(blocks);
  const hasList = all.some(isItem);
  const statements = all.filter(
    (block) =>
      isScenario(block) ||
      (block.kind === "text" ? !hasList && !/[:：]$/.test(block.plain) : block.kind !== "verbatim"),
  );
  return opener && value !== "" ? [opener, ...statements] : statements;
}

function textsOf(block: Block, part: Part): string[] {
  if (block === part.opener && part.value !== "") return splitList(unwrapped(part.value)).map(plainWithLinks);
  if (block.kind === "verbatim") return block.text.split(/\n[ \t]*\n/).map(plainWithLinks);
  if (block.kind === "table") return block.children.slice(1).map(({ cells = [] }) => plainWithLinks(cells.join(" | ")));
  const text = unwrapped(block.text);
  return block.kind === "text" && text.includes("\n") ? splitList(text).map(plainWithLinks) : [withDetails(block)];
}

/** An item or a scenario with all the text under it, on one line. */
function withDetails(block: Block): string {
  const { label } = block;
  const line = plainWithLinks(block.text);
  const isNumbering =
    label?.kind === "criterion" || label?.kind === "step" || /^(?:\d+\.[\d.]* \p{Lu}|#\d+ )/u.test(line);
  const own = label?.rest && isNumbering ? line.slice(Math.max(0, line.indexOf(label.rest))) : line;
  const details = joinSteps(block.children.filter(isProse).map(withDetails));
  return details.length > 0 ? `${own.replace(/[.:：]$/, "")}: ${details.join("; ")}` : own;
}

/** `Given …`, `When …` and `Then …` on lines of their own are one criterion. */
function joinSteps(texts: readonly string[]): string[] {
  const scenarios: string[][] = [];
  let isBeforeOutcome = false;
  for (const text of texts) {
    const open = scenarios.at(-1) ?? [];
    const isNextStep: boolean = /^(?:then|and|but) /i.test(text) || (isBeforeOutcome && /^when /i.test(text));
    if (isNextStep && /^(?:given|when) /i.test(open[0] ?? "")) open.push(text);
    else scenarios.push([text]);
    isBeforeOutcome = (/^given /i.test(text) || isBeforeOutcome) && !/\bthen\b/i.test(text);
  }
  return scenarios.map((steps) => steps.join(" "));
}

/** A line that starts in lower case carries on the one before it. */
const unwrapped = (text: string): string => text.replace(/\n(?=\p{Ll})/gu, " ");

const isProse = ({ kind }: Block): boolean => kind === "item" || kind === "text";

/** Criteria leave the description only if nothing there leans on them: no lead-in, and no text between them. */
function spentOf(body: readonly Block[], found: { part: Part; blocks: Block[] }[]): Block[] {
  const said = new Set(found.flatMap(({ blocks }) => walk(blocks)));
  for (const { opener, name, field } of found.map(({ part }) => part)) {
    const isMereName = field !== undefined && /^[^(]{1,26}$/.test(name);
    if (opener && !isMereName && !(isScenario(opener) && said.has(opener))) return [];
    if (opener) said.add(opener);
  }
  const openers = new Set(found.map(({ part }) => part.opener));
  const all = walk(body);
  const isSaid = (block: Block): boolean => said.has(block);
  const span = all.slice(all.findIndex(isSaid), all.findLastIndex(isSaid) + 1);
  // Code and tables do not survive on one line.
  return span.every((block) => isSaid(block) && (isProse(block) || isScenario(block) || openers.has(block)))
    ? span
    : [];
}
