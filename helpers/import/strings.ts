export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** A name without case, accents, spaces or punctuation, so that `Depends-On` and `depends_on` are one word. */
export function fold(name: string): string {
  return name
    .slice(0, 100)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Scripts without spaces count a word for every two characters. */
export function wordCount(text: string): number {
  const start = text.slice(0, 400);
  const dense = start.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu)?.length ?? 0;
  return start.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length + Math.floor(dense / 2);
}
