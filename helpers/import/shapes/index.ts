import { UserError } from "../../core/user-error.ts";
import { listOf } from "../../text/wording.ts";
import type { Document } from "../read/document.ts";
import type { ShapeChoice } from "../types.ts";
import { checklist } from "./checklist.ts";
import { frontMatter } from "./front-matter.ts";
import { fullerReading } from "./fuller-reading.ts";
import { headings } from "./headings.ts";
import { lines } from "./lines.ts";
import { list } from "./list.ts";
import { numberedHeadings } from "./numbered-headings.ts";
import { paragraphs } from "./paragraphs.ts";
import { phases } from "./phases.ts";
import { records } from "./records.ts";
import { byFit, type Match, type Shape } from "./shape.ts";
import { spreadsheet } from "./spreadsheet.ts";
import { table } from "./table.ts";
import { taskBlocks } from "./task-blocks.ts";
import { taskFile } from "./task-file.ts";

/** Of two that fit equally well, the earlier is taken. So headings come before the lists that may sum them up. */
const SHAPES: readonly Shape[] = [
  records,
  spreadsheet,
  frontMatter,
  taskBlocks,
  lines,
  taskFile,
  numberedHeadings,
  phases,
  headings,
  paragraphs,
  checklist,
  list,
  table,
];

/** Every shape that the document can be read as, the best fit first. */
export function shapesOf(document: Document): (Match & ShapeChoice)[] {
  const matches = SHAPES.flatMap(({ name, story, find }) => {
    const match = find(document);
    return match ? [{ ...match, name, story }] : [];
  });
  matches.sort(byFit);
  const fuller = fullerReading(matches, document.markdown?.blocks ?? []);
  if (!fuller) return matches;
  const reason = `${fuller.reason}, and ${matches[0]?.name} would leave out most of the open checkboxes`;
  return [{ ...fuller, reason }, ...matches.filter((match) => match !== fuller)];
}

export function checkShapeName(name: string): void {
  const names = SHAPES.map((shape) => shape.name);
  if (!names.includes(name))
    throw new UserError(
      `There is no shape called ${JSON.stringify(name)}. Choose ${listOf(names, "or", names.length)}.`,
    );
}
