// Reads a document in each way that stories are written, and takes the reading with the surest signs.
import { countOf } from "../../wording.ts";
import { best, most } from "../collections.ts";
import { type Draft, nothingIn, type Reading, type Remark } from "../draft.ts";
import { idKey, numberOf } from "../label.ts";
import { read as readLines } from "../lines.ts";
import { fold } from "../strings.ts";
import { isStorySentence } from "../words/kinds.ts";
import { splitFrontMatter } from "./front-matter.ts";
import { headingStories } from "./headings.ts";
import { plain } from "./inline.ts";
import { listStories } from "./lists.ts";
import { parseMarkdown } from "./parse.ts";
import { projectOf } from "./project.ts";
import { splitRecords } from "./records.ts";
import { singleStory } from "./single.ts";
import { type Candidate, STRENGTH } from "./story.ts";
import { tableStories } from "./tables.ts";
import { itemsIn, type Section, sectionsIn } from "./tree.ts";

export function read(text: string): Reading {
  const remarks: Remark[] = [];
  const { fields, body } = splitFrontMatter(text, remarks);
  const root = parseMarkdown(body);
  splitRecords(root);
  const single = singleStory(root, fields);
  const others = [headingStories(root), listStories(root), tableStories(root)]
    .filter((found) => found !== undefined)
    .filter((found) => isBacklog(found, body));
  // An epic's file has an id and a state too, but the stories in it are complete ones.
  const holdsStories = others.some(
    ({ strength, drafts }) =>
      strength >= STRENGTH.formed &&
      drafts.length > 1 &&
      most(drafts, (draft) => draft.id && draft.description.some(isStorySentence)),
  );
  const winner = best(single && !holdsStories ? [single, ...others] : others, ({ strength }) => strength);
  if (!winner) return sentencesIn(root) ?? nothingIn(outlineOf(root));

  const isSingle = winner === single;
  const summaries = others.filter((other) => other !== winner);
  if (!isSingle) completeFrom(summaries, winner.drafts);
  const used = new Set(winner.sections);
  const { prefill, commands } = isSingle ? { prefill: {}, commands: [] } : projectOf(root, fields, used, remarks);
  return {
    format: `Markdown, ${winner.format}`,
    drafts: winner.drafts,
    remarks: remarks.concat(winner.remarks, leftOut(root, used)),
    prefill,
    commands,
    kind: isSingle ? "single" : winner.strength <= STRENGTH.regular ? "loose" : undefined,
  };
}

/** A manual has lists too. One with no firm sign must be a good part of the text, and a list of ✅ is a boast. */
function isBacklog({ strength, drafts }: Candidate, text: string): boolean {
  const size = drafts.reduce((sum, draft) => sum + [draft.title, draft.description, draft.criteria].join().length, 0);
  if (strength <= STRENGTH.announced) return size * 5 > text.length;
  return (
    strength > STRENGTH.ticked ||
    drafts.some(({ status, id }) => status !== "passed" || id) ||
    /\[x\]|[☑☒]/i.test(text) ||
    size * 2 > text.length
  );
}

/** A summary that repeats the stories is often the only place where they are ticked off or put in order. */
function completeFrom(summaries: Candidate[], drafts: Draft[]): void {
  // A bare number could be any list's, so there the title must agree too.
  const keysOf = ({ id = "", title }: Draft): string[] => [
    ...(/\p{L}/u.test(id) ? [idKey(id)] : []),
    ...(id ? [`${numberOf(id)}\n${fold(title)}`] : []),
  ];
  const rows = new Map(
    summaries
      .flatMap((summary) => summary.drafts)
      .filter(({ status, dependsOn }) => status || dependsOn.length > 0)
      .flatMap((row) => keysOf(row).map((key) => [key, row] as const)),
  );
  for (const draft of drafts) {
    const [row] = keysOf(draft).flatMap((key) => rows.get(key) ?? []);
    if (!row) continue;
    draft.status ??= row.status;
    // Moved and not copied, so that many namesakes cannot multiply one long list.
    if (draft.dependsOn.length === 0) draft.dependsOn = row.dependsOn.splice(0);
  }
}

function leftOut(root: Section, used: ReadonlySet<Section>): Remark[] {
  return sectionsIn(root)
    .filter((section) => !used.has(section) && section.depth > 0 && section.blocks.length > 0)
    .filter((section) => section.depth > 1 || section.blocks.some((block) => block.type !== "paragraph"))
    .map(({ heading, blocks }) => {
      const boxes = itemsIn(blocks).filter((item) => item.box).length;
      return [
        "Sections not taken as stories",
        boxes > 0 ? `${heading} (${countOf(boxes, "checkbox", "checkboxes")})` : heading,
      ];
    });
}

/** Stories' sentences with no list around them. */
function sentencesIn(root: Section): Reading | undefined {
  const sections = sectionsIn(root);
  const paragraphs = sections.flatMap(({ blocks }) =>
    blocks.flatMap((block) => (block.type === "paragraph" ? [block.text] : [])),
  );
  const lines = paragraphs.flatMap((text) => text.split("\n"));
  // A file of bare lines is plain text, whatever it is called.
  const isBare =
    sections.length <= 2 && sections.every(({ blocks }) => blocks.every(({ type }) => type === "paragraph"));
  if (isBare && lines.length > 2 && !lines.some((line) => /[.!?。:]$/.test(line)))
    return readLines(lines.map(plain).join("\n"));
  const sentences = paragraphs
    .flatMap((text) => (text.split("\n").every(isStorySentence) ? text.split("\n") : [text]))
    .filter(isStorySentence);
  if (!most(paragraphs, isStorySentence) && sentences.length < 3) return undefined;
  return { ...readLines(sentences.map(plain).join("\n")), format: "Markdown, a sentence for each story" };
}

function outlineOf(root: Section): string {
  const sections = sectionsIn(root);
  const blocks = sections.flatMap((section) => section.blocks);
  const count = (type: string): number => blocks.filter((block) => block.type === type).length;
  const seen = [
    [sections.length - 1, "heading"],
    [count("paragraph"), "paragraph"],
    [count("list"), "list"],
    [count("table"), "table"],
    [count("code"), "code block"],
  ] as const;
  const found = seen.filter(([number]) => number > 0).map(([number, name]) => countOf(number, name));
  return found.length > 0
    ? `Markdown with ${found.join(", ")}, none of them in a story's form`
    : "Markdown with no text";
}
