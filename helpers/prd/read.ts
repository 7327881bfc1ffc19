import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { UserError } from "../user-error.ts";

export const PRD_FILE = "prd.json";

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidSymbol: "unexpected text",
  InvalidCommentToken: "JSON has no comments",
  PropertyNameExpected: "expected a name in double quotes (is there a comma too many?)",
  ValueExpected: "expected a value (is there a comma too many?)",
  ColonExpected: "expected a colon",
  CommaExpected: "expected a comma",
  CloseBraceExpected: "expected }",
  CloseBracketExpected: "expected ]",
  EndOfFileExpected: "text after the end of the document",
  UnexpectedEndOfString: "a string is not closed",
  InvalidEscapeCharacter: "a backslash must be doubled",
  InvalidCharacter: "a tab or control character must be escaped",
};

/** The parsed prd.json of a repo, not yet validated, or undefined when there is none. */
export function readPrd(root: string): unknown {
  let bytes: Buffer;
  try {
    bytes = readFileSync(join(root, PRD_FILE));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new UserError(`Cannot read prd.json (${code}). Check that it is a file and that you may read it.`);
  }
  return parsePrd(bytes);
}

/** Accepts a BOM and CRLF. Broken JSON is a UserError with the line and column. */
export function parsePrd(bytes: Buffer): unknown {
  const text = decodePrd(bytes);
  try {
    return JSON.parse(text);
  } catch {
    throw new UserError(explainSyntaxError(text));
  }
}

export function decodePrd(bytes: Buffer): string {
  // The drivers read UTF-8 only, and guessing another encoding could garble the text for good.
  if (!isUtf8(bytes) || bytes.subarray(0, 2).includes(0)) {
    throw new UserError("prd.json is not UTF-8 text (it may be UTF-16 or Windows-1252). Save it as UTF-8.");
  }
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
}

function explainSyntaxError(text: string): string {
  if (text.trim() === "") return "prd.json is empty. Restore it with git, or remove it and scaffold again.";
  let fault = "";
  const onError: JSONVisitor["onError"] = (code, offset, _length, line, column) => {
    const cause = text.startsWith("<<<<<<<", offset) ? "a merge conflict" : SYNTAX_FAULTS[printParseErrorCode(code)];
    fault ||= ` at line ${line + 1}, column ${column + 1}: ${cause ?? "a malformed value"}`;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    fault ||= ": it is nested too deeply";
  }
  return `prd.json is not valid JSON${fault}. Mend it, or restore it with git.`;
}
