import { distance } from "fastest-levenshtein";

const simplify = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, "");

/** The name that `word` is most likely a misspelling of. Letter case, hyphens and underscores count for nothing. */
export function nearest(word: string, names: readonly string[], typos = 2): string | undefined {
  const distances = names.map((name) => distance(simplify(word), simplify(name)));
  const least = Math.min(...distances);
  return least <= typos ? names[distances.indexOf(least)] : undefined;
}

/** Like `nearest`, for a word that may well be somebody else's name, so only a small typo counts. */
export function misspellingOf(word: string, names: readonly string[]): string | undefined {
  const typos = word.length >= 8 ? 2 : word.length >= 5 ? 1 : 0;
  return nearest(word, names, typos);
}
