import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { UserError } from "../../core/user-error.ts";
import type { Remark } from "../draft.ts";

/** What editors and spreadsheets save. The detector knows many more, which only make a short file harder to tell. */
const ENCODINGS = `ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255
  cp1256 koi8-r cp932 gb18030 big5 cp949`.split(/\s+/);

/** A file's text, with LF line ends. */
export function decode(bytes: Buffer, remarks: Remark[]): string {
  const detected = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    maxBytes: bytes.length + 1,
    compatNames: false,
  });
  const encoding = (detected.encoding ?? "utf-8")
    .replace(/^ascii$|^utf-8-sig$/, "utf-8")
    .replace("cp125", "windows-125");
  const text = iconv.decode(bytes, encoding);
  if (text.includes("\0") || text.startsWith("%PDF-")) {
    throw new UserError("it is a binary file. Save or export it as CSV, Markdown, JSON, YAML or plain text.");
  }
  if (encoding !== "utf-8") remarks.push(["Not UTF-8, so check the accents and letters. Read as", encoding]);
  return text.replace(/\r\n?/g, "\n");
}
