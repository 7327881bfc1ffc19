import slugify from "slugify";
import { ARCHIVE_FOLDER } from "./layout.ts";

const LONGEST_SLUG = 48;
const LONGEST_BRANCH_SLUG = 24;
const FILLER_WORDS = new Set(
  "a an and as at be by can for from i in into is it its of on or our so that the their this to we which with".split(
    " ",
  ),
);

/** Lower-case ASCII words joined by hyphens, cut at the end of a word. It is empty when no letter has a Latin form. */
export function slugOf(text: string): string {
  return joinWithin(LONGEST_SLUG, asciiWords(text));
}

/** git keeps branches as files, so `ralph` and `ralph/x` cannot both exist. */
export function clashingBranch(name: string, branches: readonly string[]): string | undefined {
  return branches.find((branch) => name.startsWith(`${branch}/`) || branch.startsWith(`${name}/`));
}

/** A short name that is not among `taken`, after the first of `texts` that has a slug. */
export function suggestBranch(texts: readonly string[], taken: readonly string[]): string {
  const slug = texts.map(shortSlugOf).find(Boolean) ?? "backlog";
  return unusedName(clashingBranch(`ralph/${slug}`, taken) ? `ralph-${slug}` : `ralph/${slug}`, taken);
}

/** A folder for today's archive of `branch` that is not among `taken`, so no archive is ever replaced. */
export function archiveFolder(branch: string, taken: readonly string[], now: Date): string {
  const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0"));
  return `${ARCHIVE_FOLDER}/${unusedName([...day, slugOf(branch) || "unknown"].join("-"), taken)}`;
}

function shortSlugOf(text: string): string {
  const words = asciiWords(text);
  const keywords = words.filter((word) => !FILLER_WORDS.has(word));
  const fitsWhole = words.join("-").length <= LONGEST_BRANCH_SLUG;
  return joinWithin(LONGEST_BRANCH_SLUG, fitsWhole || keywords.length === 0 ? words : keywords);
}

function asciiWords(text: string): string[] {
  const spaced = text
    .normalize("NFC")
    .replace(/['’]/g, "")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
  const unaccented = slugify(spaced, { remove: /\p{M}/gu }).normalize("NFKD").replace(/\p{M}/gu, "");
  return unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? [];
}

function joinWithin(longest: number, words: string[]): string {
  const slug = words.join("-");
  if (slug.length <= longest) return slug;
  const lastBreak = slug.lastIndexOf("-", longest);
  return slug.slice(0, lastBreak > 0 ? lastBreak : longest);
}

function unusedName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let copy = 2; taken.includes(name); copy++) name = `${wanted}-${copy}`;
  return name;
}
