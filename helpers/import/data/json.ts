import { printParseErrorCode, visit } from "jsonc-parser";
import { UserError } from "../../user-error.ts";
import type { Reading, Remark } from "../draft.ts";
import { MAX_DEPTH, tooDeep } from "../limits.ts";
import { readDocument } from "./document.ts";

export function read(text: string): Reading {
  const remarks: Remark[] = [];
  const reading = /^\s*(?:(?:#|\/\/).*\n\s*){0,9}\{.*\}[ \t]*\n\s*\{/.test(text.slice(0, 1_000_000))
    ? readDocument(
        text.split("\n").flatMap((line, at) => (/^\s*(?:$|#|\/\/)/.test(line) ? [] : [parseJson(line, at, remarks)])),
        "JSON Lines",
      )
    : readDocument(parseJson(text, 0, remarks), "JSON");
  return { ...reading, remarks: reading.remarks.concat(remarks) };
}

/** Allows comments and trailing commas. Scalars stay as they were typed, so that the ids `1.1` and `1.10` differ. */
function parseJson(text: string, linesBefore: number, remarks: Remark[]): unknown {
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
        throw new UserError(`it is not valid JSON at ${where}: ${cause}. Mend it and import it again.`);
      },
    },
    { allowTrailingComma: true },
  );
  return top[0];
}
