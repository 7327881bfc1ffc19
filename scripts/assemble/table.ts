import { TABLE } from "../../templates/drivers/table.ts";

/** The table as JSON, with each row that fits on a line of its own. */
export function tableJson(value: unknown = JSON.parse(JSON.stringify(TABLE)), indent = ""): string {
  const inline = JSON.stringify(value);
  if (inline.length <= 220 || typeof value !== "object") return inline;
  const label = (key: string): string => (Array.isArray(value) ? "" : `${JSON.stringify(key)}: `);
  const rows = Object.entries(value ?? {}).map(
    ([key, row]) => `${indent}  ${label(key)}${tableJson(row, `${indent}  `)}`,
  );
  return `${inline[0]}\n${rows.join(",\n")}\n${indent}${inline.at(-1)}`;
}
