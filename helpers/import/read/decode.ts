import { stripVTControlCharacters } from "node:util";
import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { UserError } from "../../core/user-error.ts";
import type { Remark } from "../draft.ts";

const ESCAPE = 0x1b;
const SPACE = 0x20;
const EXPORT = "Export it as .xlsx, CSV, Markdown, JSON or YAML.";

/** A file's text, with LF line ends and without a terminal's colour codes. */
export function decode(bytes: Buffer, remarks: Remark[]): string {
  // To the detector, a few colour codes make a file binary.
  const uncoloured = bytes.map((byte) => (byte === ESCAPE ? SPACE : byte));
  const { encoding } = chardet.detect(uncoloured, {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    // iconv-lite lacks this name for UTF-8 with a BOM, and drops the BOM itself.
    excludeEncodings: ["utf-8-sig"],
    maxBytes: bytes.length + 1,
  });
  if (!encoding || !iconv.encodingExists(encoding)) {
    throw new UserError(`it looks like a binary file. ${EXPORT} If it is text, save it as UTF-8 with a BOM.`);
  }
  const text = iconv.decode(bytes, encoding);
  if (text.includes("\0")) throw new UserError(`it has NUL characters, so it is binary or damaged. ${EXPORT}`);
  if (encoding !== "utf-8" && encoding !== "ascii") {
    remarks.push(["Not UTF-8, so check the accents and letters. Read as", encoding]);
  }
  return stripVTControlCharacters(text).replace(/\r\n?/g, "\n");
}
