import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { PRD } from "../core/paths.ts";
import { UserError } from "../core/user-error.ts";
import { isForeignPrd } from "./foreign.ts";
import type { Prd } from "./types.ts";
import { idsInProgress, prdProblems, summarizeProblems } from "./validate.ts";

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

/** Nothing when the repo has no prd.json. */
export function readPrdFile(root: string): Buffer | undefined {
  try {
    return readFileSync(join(root, PRD));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    throw new UserError(`Cannot read prd.json (${code}). Check that it is a file and that you may read it.`);
  }
}

/** The parsed prd.json of a repo, not yet validated. */
export function readDocument(root: string): unknown {
  const bytes = readPrdFile(root);
  return bytes && parseDocument(bytes);
}

/** A backlog that a loop can run. What the drivers would refuse is refused here too. */
export function parsePrd(bytes: Buffer): Prd {
  const document = parseDocument(bytes);
  const problems = prdProblems(document);
  const inProgress = problems.length ? [] : idsInProgress((document as Prd).userStories);
  if (inProgress.length > 1)
    problems.push(`only one story may be in_progress, and these are: ${inProgress.join(", ")}`);
  if (!problems.length) return document as Prd;
  if (isForeignPrd(document))
    throw new UserError("prd.json is another tool's backlog. Import it with: plop-ralph --on-conflict import");
  throw new UserError(`prd.json is not valid: ${summarizeProblems(problems)}.`, "Fix it, or restore it with git.");
}

/** Accepts a BOM and CRLF. Broken JSON is a UserError with the line and column. */
export function parseDocument(bytes: Buffer): unknown {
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
  return `prd.json is not valid JSON${fault}. Fix it, or restore it with git.`;
}
