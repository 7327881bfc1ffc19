// A row of a Markdown table.
import { most } from "../collections.ts";
import { readPlan } from "../plan/from-markdown.ts";
import type { Block } from "../read/outline.ts";
import { columnsOf, hasField, hasText, isTitled, type Row, rowsOfTable, tracksWork } from "../story/columns.ts";
import { readRows } from "../story/from-rows.ts";
import { labelOf } from "../story/label.ts";
import { namesBacklog } from "../words/headings.ts";
import { kindOf } from "../words/kinds.ts";
import { statusOfCaption } from "../words/states.ts";
import { isUnder } from "./sections.ts";
import { byFit, likely, loose, marked, possible, type Shape, type Verdict } from "./shape.ts";

export const table: Shape = {
  name: "table",
  story: "a row of a table",
  find({ markdown }) {
    const all = markdown?.blocks.filter(({ kind }) => kind === "table") ?? [];
    const judged = all.flatMap((block) => (hasText(columnsOf(rowsOfTable(block))) ? [{ block, ...fitOf(block) }] : []));
    const [best] = judged.toSorted(byFit);
    if (!markdown || !best) return undefined;
    const { fit, reason } = best;
    // Each sprint's table is part of the backlog.
    const tables = withoutSummaries(judged.filter((each) => each.fit === fit).map(({ block }) => block));
    const rows = tables.flatMap((block) => {
      const heading = block.parent?.plain ?? "";
      const state: Row =
        statusOfCaption(heading) && !hasField(columnsOf(rowsOfTable(block)), "status") ? [["List", heading]] : [];
      return rowsOfTable(block).map((row) => row.concat(state));
    });
    return { fit, reason, count: rows.length, read: () => readPlan(markdown, readRows(rows), tables) };
  },
};

function fitOf(block: Block): Verdict {
  const columns = columnsOf(rowsOfTable(block));
  const idKind = kindOf(columns.find(({ field }) => field === "id")?.sample[0] ?? "");
  // Requirements, risks and phases have ids, priorities and states too.
  const subjects = [idKind, ...columns.slice(0, 2).map(({ name, field }) => field !== "priority" && kindOf(name))];
  const isAboutTheWork = subjects.includes("aside") || idKind === "requirement" || subjects[1] === "group";
  if (isAboutTheWork || isUnder("aside", block)) return possible("the table is only about the work");
  if (hasField(columns, "criteria", "want") || (idKind === "story" && isTitled(columns)))
    return marked("the rows have criteria or stories' ids");
  if (!isTitled(columns)) return possible("no column holds titles");
  if (subjects.includes("story") || namesBacklog(block.parent?.plain ?? ""))
    return likely("the table is named for tasks");
  return tracksWork(columns) && (hasField(columns, "id") || block.parent?.depth === 1)
    ? loose("the rows are tracked as work")
    : possible("nothing marks the rows as stories");
}

/** A table that gives the same ids again only sums the others up. */
function withoutSummaries(tables: Block[]): Block[] {
  const seen = new Set<string>();
  return tables.filter(({ children }) => {
    const ids = children.map(({ cells }) => cells?.[0] ?? "").filter((cell) => labelOf(cell)?.style === "code");
    if (most(ids, (id) => seen.has(id))) return false;
    for (const id of ids) seen.add(id);
    return true;
  });
}
