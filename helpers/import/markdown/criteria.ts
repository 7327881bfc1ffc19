// Finds the parts of a story's body that are its criteria, and reads them.
import { groupBy, most } from "../collections.ts";
import { splitList } from "../fields.ts";
import { isId, labelOf } from "../label.ts";
import { wordCount } from "../strings.ts";
import { isStorySentence, kindOf } from "../words/kinds.ts";
import { plain } from "./inline.ts";
import type { Part } from "./parts.ts";
import { type Block, type Item, itemsIn, listsIn, render } from "./tree.ts";

const hasBoxes = (part: Part): boolean => itemsIn(part.blocks).some((item) => item.box);
const isOpen = (part: Part): boolean =>
  part.field === undefined || part.field === "description" || part.field === "steps";

/** `**Given** …`, `**When** …`, `**Then** …`: lines that each open with a bold or capital keyword and no colon. */
function isScenario(lines: readonly string[]): boolean {
  const keyword = /^(?:\*\*[^*:：]{1,20}\*\*[^:：]|(?:Given|When|Then|And|But|GIVEN|WHEN|THEN|AND) )/;
  return (
    lines.length >= 2 &&
    lines.length <= 50 &&
    lines.every((line) => keyword.test(line)) &&
    !lines.every((line) => /^\*\*[^*]+\*\* [—–-]/.test(line))
  );
}

function holdsScenario(block: Block): boolean {
  if (block.type === "code") return /^.{3,9}(?:gherkin|feature|cucumber)\n/.test(block.text);
  if (block.type === "list") return isScenario(block.items.map((item) => item.text));
  return block.type === "paragraph" && isScenario(block.text.split("\n"));
}

/** A story's own sentence may be set like a scenario, with a bold word opening each line, but it comes first. */
function isCriterion(part: Part, block: Block, at: number): boolean {
  if (!holdsScenario(block) || isStorySentence(render(block).replace(/^- /gm, ""))) return false;
  return (
    part.field === "criteria" ||
    at > 0 ||
    block.type === "code" ||
    /^\W*given /i.test(render(block)) ||
    (part.name !== "" && !part.field)
  );
}

const isNamedScenario = (part: Part): boolean =>
  kindOf(labelOf(part.name)?.word ?? "") === "part" && part.blocks.length > 0;

/** Sentences, as opposed to file names or tags. */
function listsSentences(part: Part): boolean {
  const items = listsIn(part.blocks).flatMap((list) => list.items);
  return most(items, (item) => wordCount(item.text.replace(/`[^`]{0,200}`/g, "")) >= 2);
}

/** From the surest sign to the least sure. */
const SIGNS: readonly ((part: Part) => boolean)[] = [
  (part) => part.field === "criteria" && part.blocks.length > 0,
  (part) => isOpen(part) && hasBoxes(part),
  (part) => isOpen(part) && (isNamedScenario(part) || part.blocks.some((block, at) => isCriterion(part, block, at))),
  (part) => part.field === "steps" && listsIn(part.blocks).length > 0,
  (part) => part.name === "" && listsIn(part.blocks).length > 0,
];

export interface CriteriaParts {
  parts: Part[];
  /** The story has something that only a story has: named criteria, checkboxes or scenarios. */
  sure: boolean;
}

export function findCriteria(parts: readonly Part[]): CriteriaParts {
  for (const [strength, sign] of SIGNS.entries()) {
    const found = parts.filter(sign);
    if (found.length > 0) return { parts: found, sure: strength <= 2 };
  }
  // Of several lists under unknown names, criteria are the numbered one, or else the first.
  const lists = parts.filter((part) => isOpen(part) && listsSentences(part));
  const numbered = lists.filter((part) => listsIn(part.blocks)[0]?.items[0]?.number);
  return { parts: (numbered.length > 0 ? numbered : lists).slice(0, 1), sure: false };
}

/** The criteria in a part, and its blocks that are something else. */
export function readCriteria(part: Part): { criteria: string[]; rest: Block[] } {
  const lists = listsIn(part.blocks);
  const isOneScenario =
    part.name !== "" &&
    part.field !== "criteria" &&
    !hasBoxes(part) &&
    lists.length === 1 &&
    holdsScenario(lists[0] as Block);
  if ((isNamedScenario(part) && !hasBoxes(part)) || (isOneScenario && part.from === "heading")) {
    const name = labelOf(part.name)?.rest ?? part.name;
    const steps = part.blocks.flatMap((block) => criteriaIn(block, true)).join(lists.some(holdsScenario) ? " " : "; ");
    return { criteria: [name ? `${name}: ${steps}` : steps], rest: [] };
  }
  const named = part.field === "criteria";
  const boxed = hasBoxes(part);
  const sorted = groupBy(part.blocks.entries(), ([at, block]) => {
    if (block.type === "list") return named || !boxed || itemsIn([block]).some((item) => item.box);
    if (isCriterion(part, block, at)) return true;
    return named && (lists.length === 0 || part.from === "line") && (block.type !== "code" || part.blocks.length === 1);
  });
  const blocksOf = (key: boolean): Block[] => (sorted.get(key) ?? []).map(([, block]) => block);
  return { criteria: blocksOf(true).flatMap((block) => criteriaIn(block, false)), rest: blocksOf(false) };
}

function criteriaIn(block: Block, whole: boolean): string[] {
  if (block.type === "list") {
    const texts = block.items.map(itemText);
    // Each of several bullets may be a whole scenario. Only single steps, one keyword each, are joined.
    const steps = block.items.every(
      (item) => !item.box && !item.number && item.text.split("**").length <= 3 && !/ then /i.test(item.text),
    );
    return !whole && steps && holdsScenario(block) ? joinSteps(texts) : texts;
  }
  if (block.type === "table") {
    return block.rows.slice(1).map((row) =>
      row
        .map(plain)
        .filter((cell) => cell !== "" && !isId(cell))
        .join(" | "),
    );
  }
  if (block.type === "code") {
    const lines = block.text.split("\n").slice(1, -1).join("\n");
    return lines.split(/\n[ \t]*\n/).map(plain);
  }
  const lines = block.text.split("\n");
  if (isScenario(lines)) return joinSteps(lines.map(plain));
  const wrapped = lines.slice(1).some((line) => /^\p{Ll}/u.test(line));
  return (wrapped ? [block.text] : splitList(block.text)).map(plain);
}

/** A scenario ends where its first keyword comes again. */
function joinSteps(steps: readonly string[]): string[] {
  const opening = `${steps[0]?.split(" ")[0]} `;
  const scenarios: string[][] = [];
  for (const step of steps) {
    if (step.startsWith(opening) || scenarios.length === 0) scenarios.push([]);
    scenarios.at(-1)?.push(step);
  }
  return scenarios.map((scenario) => scenario.join(" "));
}

/** An item with all that is nested in it, on one line. */
function itemText(item: Item): string {
  const own = plain(item.text);
  const label = labelOf(own);
  const numbering =
    label?.rest &&
    label.id &&
    (kindOf(label.word) === "part" ||
      (/^(?:\d+\.[\d.]*|#\d+) /.test(own) && item.box) ||
      (label.style === "code" && /^\S+ ?[:：]/.test(own)));
  const text = numbering ? label.rest : own;
  const details = item.blocks.flatMap((block) =>
    block.type === "list"
      ? block.items.map(itemText)
      : [block.type === "paragraph" ? plain(block.text) : render(block)],
  );
  return details.length > 0 ? `${text.replace(/[.:：]$/, "")}: ${details.join("; ")}` : text;
}
