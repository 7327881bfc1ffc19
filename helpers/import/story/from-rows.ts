// Makes drafts of rows, be they a spreadsheet's, a Markdown table's or the objects of a JSON list.
import { groupBy } from "../collections.ts";
import type { Draft, Reading, Remark } from "../draft.ts";
import { MAX_STORIES, tooManyStories } from "../limits.ts";
import type { Field } from "../words/fields.ts";
import { columnsOf, type Row } from "./columns.ts";
import { type Cell, draftOfCells } from "./from-cells.ts";
import { isEmpty, nameOfValue } from "./values.ts";

export function readRows(rows: readonly Row[], remarks: Remark[] = []): Reading {
  const columns = new Map(columnsOf(rows).map((column) => [column.name, column]));
  for (const { name, field, isGuessed } of columns.values()) {
    if (isGuessed) remarks.push(["Fields recognised by their values", `${name} as ${field}`]);
  }
  const cellsOf = new Map<Draft, Cell[]>();
  let above: Draft | undefined;
  for (const row of rows) {
    const cells = row.flatMap(([name, value]) =>
      isEmpty(value) ? [] : [{ place: 0, ...columns.get(name), name, value }],
    );
    // Of two names for one field, the better one gives it.
    const draft = draftOfCells(cells.sort((a, b) => a.place - b.place));
    const isOnlyCriteria = cells.every(({ field }) => field === "criteria" || field === "id");
    // A spreadsheet gives each criterion a row, under one merged title cell.
    if (above && isOnlyCriteria && (draft.id ?? above.id) === above.id) {
      for (const text of draft.criteria) above.criteria.push(text);
      above.hasOpenBoxes ||= draft.hasOpenBoxes;
    } else if (draft.title || draft.description.length > 0 || draft.criteria.length > 0) {
      if (cellsOf.set(draft, cells).size > MAX_STORIES) throw tooManyStories();
      above = draft;
    } else remarks.push(["Rows left out, with no text", cells.map(({ value }) => nameOfValue(value)).join(" ")]);
  }

  const epics = epicsAmong(cellsOf);
  const planText = [...epics].flatMap(({ title, description, criteria, notes }) => {
    remarks.push(["Taken as epics, which only group stories", title]);
    return [`## ${title}`, ...description, ...criteria, ...notes];
  });
  return { drafts: [...cellsOf.keys()].filter((draft) => !epics.has(draft)), remarks, planText: planText.join("\n\n") };
}

/** Rows of the type `Epic`, and parents that are labelled so or only gather others. Each is its children's milestone. */
function epicsAmong(cellsOf: ReadonlyMap<Draft, Cell[]>): Set<Draft> {
  const valueIn = (cells: Cell[], field: Field, name: RegExp = /./): string =>
    nameOfValue(cells.filter((cell) => cell.field === field && name.test(cell.name)).map(({ value }) => value));
  const byParent = groupBy(cellsOf, ([, cells]) => valueIn(cells, "parent").split(", ")[0] || undefined);
  const epics = new Set<Draft>();
  for (const [draft, cells] of cellsOf) {
    const name = [draft.title, ...draft.aliases].find((each) => byParent.has(each)) ?? "";
    const children = byParent.get(name) ?? [];
    byParent.delete(name);
    const type = valueIn(cells, "type", /type$/i);
    const isLabelled = children.length > 0 && /\bepic\b/i.test(valueIn(cells, "type"));
    const onlyGathers = children.length > 1 && type === "" && draft.criteria.length === 0;
    if (!/\bepic$/i.test(type) && !isLabelled && !onlyGathers) continue;
    epics.add(draft);
    for (const [child] of children) child.milestone ??= draft.title.slice(0, 200);
  }
  return epics.size < cellsOf.size ? epics : new Set();
}
