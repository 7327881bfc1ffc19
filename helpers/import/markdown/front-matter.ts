import { isRecord } from "../../prd/foreign.ts";
import { UserError } from "../../user-error.ts";
import { parseYaml } from "../data/yaml.ts";
import type { Remark } from "../draft.ts";

export function splitFrontMatter(text: string, remarks: Remark[]): { fields: Record<string, unknown>; body: string } {
  const start = text.trimStart();
  const end = /^---[ \t]*\n(?:#.*\n|\n){0,20}["']?[\p{L}_][^\n:]{0,60}:/u.test(start.slice(0, 4000))
    ? start.search(/\n(?:---|\.\.\.)[ \t]*(?:\n|$)/)
    : -1;
  if (end < 0) return { fields: {}, body: text };
  const body = start.slice(end + 4);
  try {
    const [fields] = parseYaml(start.slice(0, end));
    return { fields: isRecord(fields) ? fields : {}, body };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    remarks.push(["Front matter left out", error.message.replace(/\. [^.]*\.$/, "")]);
    return { fields: {}, body };
  }
}
