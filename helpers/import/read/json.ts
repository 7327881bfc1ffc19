import { printParseErrorCode, visit } from "jsonc-parser";
import { UserError } from "../../core/user-error.ts";
import type { Remark } from "../draft.ts";
import { MAX_DEPTH, tooDeep } from "../limits.ts";

/** JSON Lines gives the list of its values. */
export function parseJson(text: string, remarks: Remark[]): unknown {
  const isJsonLines = /^\s*\{.*\}[ \t]*\n\s*\{/.test(text.slice(0, 1_000_000));
  if (!isJsonLines) return parseValue(text, 0, remarks);
  return text.split("\n").flatMap((line, at) => (line.trim() === "" ? [] : [parseValue(line, at, remarks)]));
}

/** Allows comments and trailing commas. Scalars stay as they were typed, so that the ids `1.1` and `1.10` differ. */
function parseValue(text: string, linesBefore: number, remarks: Remark[]): unknown {
  const top: unknown[] = [];
  const open: (unknown[] | Record<string, unknown>)[] = [top];
  let key = "";
  const add = (value: unknown): void => {
    const parent = open.at(-1) ?? top;
    if (Array.isArray(parent)) parent.push(value);
    else {
      if (key in parent) remarks.push(["Keys given twice, of which the last counts", key]);
      parent[key] = value;
    }
  };
  const enter = (container: unknown[] | Record<string, unknown>): void => {
    add(container);
    if (open.push(container) > MAX_DEPTH + 1) throw tooDeep();
  };
  visit(
    text,
    {
      onObjectBegin: () => enter(Object.create(null)),
      onArrayBegin: () => enter([]),
      onObjectEnd: () => open.pop(),
      onArrayEnd: () => open.pop(),
      onObjectProperty: (name) => {
        key = name;
      },
      onLiteralValue: (value, offset, length) =>
        add(typeof value === "string" || value === null ? value : text.slice(offset, offset + length)),
      onError: (code, offset, _length, line, column) => {
        const cause = text.startsWith("<<<<<<<", offset)
          ? "a merge conflict"
          : printParseErrorCode(code)
              .replace(/\B(?=[A-Z])/g, " ")
              .toLowerCase();
        const where = `line ${linesBefore + line + 1}, column ${column + 1}`;
        throw new UserError(`it is not valid JSON at ${where}: ${cause}. Fix it and import it again.`);
      },
    },
    { allowTrailingComma: true },
  );
  return top[0];
}
