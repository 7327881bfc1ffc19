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
import { byFit, type Fit, type Shape } from "./shape.ts";

export const table: Shape = {
  name: "table",
  story: "a row of a table",
  find({ markdown }) {
    const all = markdown?.blocks.filter(({ kind }) => kind === "table") ?? [];
    const judged = all.flatMap((block) =>
      hasText(columnsOf(rowsOfTable(block))) ? [{ block, fit: fitOf(block) }] : [],
    );
    const fit = judged.toSorted(byFit)[0]?.fit;
    if (!markdown || !fit) return undefined;
    // Each sprint's table is part of the backlog.
    const tables = withoutSummaries(judged.filter((each) => each.fit === fit).map(({ block }) => block));
    const rows = tables.flatMap((block) => {
      const heading = block.parent?.plain ?? "";
      const state: Row =
        statusOfCaption(heading) && !hasField(columnsOf(rowsOfTable(block)), "status") ? [["List", heading]] : [];
      return rowsOfTable(block).map((row) => row.concat(state));
    });
    return { fit, count: rows.length, read: () => readPlan(markdown, readRows(rows), tables) };
  },
};

function fitOf(block: Block): Fit {
  const columns = columnsOf(rowsOfTable(block));
  const idKind = kindOf(columns.find(({ field }) => field === "id")?.sample[0] ?? "");
  // Requirements, risks and phases have ids, priorities and states too.
  const subjects = [idKind, ...columns.slice(0, 2).map(({ name, field }) => field !== "priority" && kindOf(name))];
  const isAboutTheWork = subjects.includes("aside") || idKind === "requirement" || subjects[1] === "group";
  if (isAboutTheWork || isUnder("aside", block)) return "possible";
  if (hasField(columns, "criteria", "want") || (idKind === "story" && isTitled(columns))) return "marked";
  if (!isTitled(columns)) return "possible";
  if (subjects.includes("story") || namesBacklog(block.parent?.plain ?? "")) return "likely";
  return tracksWork(columns) && (hasField(columns, "id") || block.parent?.depth === 1) ? "loose" : "possible";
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
