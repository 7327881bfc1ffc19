import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { PROJECT_ROOT } from "../support/tools.ts";

/** The fenced blocks of a Markdown page, so that tests run the very words that users are given. */
export function blocksOf(page) {
  const text = readFileSync(resolve(PROJECT_ROOT, page), "utf8");
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, code]) => ({ language, code }));
}

export function blockWith(page, text) {
  const block = blocksOf(page).find(({ code }) => code.includes(text));
  if (!block) throw new Error(`${page} has no code block with "${text}".`);
  return block.code;
}
