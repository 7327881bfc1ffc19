import { isUtf8 } from "node:buffer";
import { UserError } from "../user-error.ts";
import type { Remark } from "./draft.ts";

const BYTE_ORDER_MARKS: readonly [hex: string, encoding: string][] = [
  ["fffe0000", "utf-32le"],
  ["0000feff", "utf-32be"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];
// biome-ignore lint/suspicious/noControlCharactersInRegex: these tell a binary file from text
const NOT_TEXT = /[\x00-\x08\x0e-\x19]/g;

/** A file's text with LF line ends, whichever way it was saved. */
export async function decode(bytes: Buffer, remarks: Remark[]): Promise<string> {
  const encoding = encodingOf(bytes);
  // Node 20's own decoder reads Windows-1252 as Latin-1, which loses the euro sign, curly quotes and dashes.
  const text = encoding === "utf-8" ? bytes.toString() : (await import("iconv-lite")).default.decode(bytes, encoding);
  const start = text.slice(0, 8192);
  if (text.includes("\0") || start.startsWith("%PDF-") || (start.match(NOT_TEXT)?.length ?? 0) > start.length / 20) {
    throw new UserError("it is a binary file. Save or export it as CSV, Markdown, JSON, YAML or plain text.");
  }
  if (encoding === "windows-1252") remarks.push(["Not UTF-8, so read as", "Windows-1252"]);
  if (encoding === "utf-8" && !isUtf8(bytes)) remarks.push(["Bytes that are not UTF-8 were replaced with", "\ufffd"]);
  return text
    .replace(/^\ufeff+/, "")
    .replace(/\r\r?\n?/g, (ending) => (ending === "\r\r" ? "\n\n" : "\n"))
    .replace(/\cZ$/, "");
}

function encodingOf(bytes: Buffer): string {
  const marked = BYTE_ORDER_MARKS.find(([hex]) => bytes.toString("hex", 0, 4).startsWith(hex));
  if (marked) return marked[1];
  const start = bytes.subarray(0, 2048);
  const [even = 0, odd = 0] = [0, 1].map((side) => start.filter((byte, at) => byte === 0 && at % 2 === side).length);
  if (odd > start.length / 16 && even < odd / 8) return "utf-16le";
  if (even > start.length / 16 && odd < even / 8) return "utf-16be";
  if (isUtf8(bytes)) return "utf-8";
  // One damaged byte should not garble every other accent in a UTF-8 file.
  let sound = 0;
  for (const character of bytes.toString()) if (character > "\x7f") sound += character === "\ufffd" ? -1 : 1;
  return sound > 0 ? "utf-8" : "windows-1252";
}
