import slugify from "slugify";
import { ARCHIVE_FOLDER } from "./layout.ts";

const LONGEST_SLUG = 48;

/** Lower-case ASCII words joined by hyphens, cut at the end of a word. It is empty when no letter has a Latin form. */
export function slugOf(text: string): string {
  const spaced = text
    .normalize("NFC")
    .replace(/['’]/g, "")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ");
  const unaccented = slugify(spaced, { remove: /\p{M}/gu }).normalize("NFKD").replace(/\p{M}/gu, "");
  const slug = (unaccented.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("-");
  if (slug.length <= LONGEST_SLUG) return slug;
  const lastBreak = slug.lastIndexOf("-", LONGEST_SLUG);
  return slug.slice(0, lastBreak > 0 ? lastBreak : LONGEST_SLUG);
}

/** git keeps branches as files, so `ralph` and `ralph/x` cannot both exist. */
export function clashingBranch(name: string, branches: readonly string[]): string | undefined {
  return branches.find((branch) => name.startsWith(`${branch}/`) || branch.startsWith(`${name}/`));
}

/** A branch named after the first of `texts` that has a slug. */
export function suggestBranch(texts: readonly string[], branches: readonly string[]): string {
  const slug = texts.map(slugOf).find(Boolean) ?? "backlog";
  return clashingBranch(`ralph/${slug}`, branches) ? `ralph-${slug}` : `ralph/${slug}`;
}

/** The same for one text, with a number after it if a branch has that name. */
export function unusedBranch(text: string, branches: readonly string[]): string {
  const base = suggestBranch([text], branches);
  let name = base;
  for (let copy = 2; branches.includes(name); copy++) name = `${base}-${copy}`;
  return name;
}

/** A folder for today's archive of `branch` that is not among `taken`, so no archive is ever replaced. */
export function archiveFolder(branch: string, taken: readonly string[], now: Date): string {
  const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0"));
  const base = [...day, slugOf(branch) || "unknown"].join("-");
  let name = base;
  for (let copy = 2; taken.includes(name); copy++) name = `${base}-${copy}`;
  return `${ARCHIVE_FOLDER}/${name}`;
}
