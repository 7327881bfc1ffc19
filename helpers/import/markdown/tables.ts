// Stories that are the rows of tables.
import { best, groupBy, most } from "../collections.ts";
import { backlogSigns, columnsOf } from "../data/columns.ts";
import { draftsOf } from "../data/rows.ts";
import type { Row } from "../data/values.ts";
import type { Remark } from "../draft.ts";
import { isId } from "../label.ts";
import { exactKindOf, isAsideHeading, kindOf, namesPlan } from "../words/kinds.ts";
import { statusOf } from "../words/values.ts";
import { plain } from "./inline.ts";
import { type Candidate, STRENGTH } from "./story.ts";
import { ancestorsOf, type Section, sectionsIn } from "./tree.ts";

interface Table {
  section: Section;
  header: string[];
  body: string[][];
}

export function tableStories(root: Section): Candidate | undefined {
  const tables = sectionsIn(root)
    .filter((section) => ![section, ...ancestorsOf(section)].some(({ heading }) => isAsideHeading(heading)))
    .flatMap((section) =>
      section.blocks.flatMap((block): Table[] => {
        const rows = block.type === "table" ? block.rows.filter((row, at) => at === 0 || !isCaption(row)) : [];
        const [header = [], ...body] = rows.map((row) => row.map(plain));
        return body.length > 0 ? [{ section, header, body }] : [];
      }),
    );
  // Tables with one header, such as each sprint's, are parts of one backlog.
  const groups = [...groupBy(tables, ({ header }) => header.join("|")).values()];
  const winner = best(
    groups.map((group) => ({ group, ...candidateOf(group) })),
    ({ strength, drafts }) => strength * 1e6 + drafts.length,
  );
  if (!winner || winner.strength === STRENGTH.none) return undefined;
  const whole = withSequels(winner.group, tables);
  const merged = whole.length > winner.group.length ? candidateOf(whole) : winner;
  return merged.strength > STRENGTH.none ? merged : winner;
}

/** A row that only names the rows under it. */
function isCaption(row: string[]): boolean {
  const [first = "", ...others] = row.filter((cell) => cell !== "");
  return row.length > 2 && others.length === 0 && /^\*\*.*\*\*$/.test(first);
}

/** Under another header, a table is part of the backlog if it holds new ids of the same series. */
function withSequels(main: Table[], all: Table[]): Table[] {
  const idsIn = ({ body }: Table): string[] => body.map(([id = ""]) => id).filter(isId);
  const seriesOf = (id: string): string => /^\D*/.exec(id)?.[0] ?? "";
  const seen = new Set(main.flatMap(idsIn));
  const series = new Set([...seen].map(seriesOf).filter((letters) => /\p{L}/u.test(letters)));
  const own = new Set(main);
  return all.filter((table) => {
    const ids = idsIn(table);
    const isSequel = ids.length > 0 && ids.every((id) => series.has(seriesOf(id)) && !seen.has(id));
    if (isSequel) for (const id of ids) seen.add(id);
    return isSequel || own.has(table);
  });
}

function candidateOf(tables: Table[]): Candidate {
  const rows = tables.flatMap(({ section, header, body }) => {
    const state: Row = tables.length > 1 && statusOf(section.heading) ? [["status", section.heading]] : [];
    return body.map(
      (cells): Row => [...cells.map((cell, at): Row[0] => [header[at] || `(${at + 1})`, cell]), ...state],
    );
  });
  const columns = columnsOf(rows);
  const ids = columns.find(({ field }) => field === "id")?.values.map(String) ?? [];
  const idsAre = (kind: string): boolean => most(ids, (id) => kindOf(id) === kind);
  const headed = (kind: string): boolean => tables[0]?.header.some((name) => kindOf(name) === kind) ?? false;
  const hasCriteria = columns.some(({ field }) => field === "criteria");
  const named =
    columns.some(({ field }) => field === "want") ||
    idsAre("story") ||
    headed("story") ||
    tables.some(({ section }) => exactKindOf(section.heading) === "story");
  const signs = backlogSigns(columns);
  // Requirements have ids and priorities too, but no state.
  const isTracked = columns.some(
    ({ field, guessed }) => field === "status" || field === "done" || (field === "title" && !guessed),
  );
  const isAside =
    idsAre("aside") ||
    kindOf(tables[0]?.header[0] ?? "") === "aside" ||
    tables[0]?.header.some((name) =>
      /^(?:requi[rs]|exigen|anforderung|требован|需求|要件|요구|risk|metric)/i.test(name),
    );

  const isInPlan = tables.some(({ section }) =>
    [section, ...ancestorsOf(section)].some(({ heading }) => namesPlan(heading)),
  );

  let strength: number = STRENGTH.none;
  if (signs >= 0 && (!isAside || (hasCriteria && named))) {
    if (hasCriteria) strength = STRENGTH.checkable;
    else if (named && signs > 0) strength = STRENGTH.tabled;
    else if (named || (isTracked && signs > 0 && (ids.length > 0 || isInPlan))) strength = STRENGTH.regular;
    else if (isTracked && signs > 0) strength = STRENGTH.announced;
  }
  const remarks: Remark[] = [];
  const drafts = strength > 0 ? draftsOf(rows, columns, remarks) : [];
  return {
    format: "a table",
    strength: drafts.length > 0 ? strength : 0,
    drafts,
    remarks,
    sections: tables.map(({ section }) => section),
  };
}
