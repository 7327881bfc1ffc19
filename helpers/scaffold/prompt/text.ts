/** Drops the BOM and the CRLF that an editor or git may have added. */
export function normalizeText(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** Splits the lines under a `##` heading, up to the next `#` or `##` heading, from all the others. */
export function splitSection(text: string, heading: string): { inside: string[]; outside: string[] } {
  const inside: string[] = [];
  const outside: string[] = [];
  let isInside = false;
  for (const line of text.split("\n")) {
    if (/^##? /.test(line)) isInside = line.trimEnd() === heading;
    (isInside ? inside : outside).push(line);
  }
  return { inside, outside };
}
