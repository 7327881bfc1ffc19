import { distance } from "fastest-levenshtein";

const simplify = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, "");

/** The name that `word` is most likely a slip for. Letter case, hyphens and underscores count for nothing. */
export function nearest(word: string, names: readonly string[], slips = 2): string | undefined {
  const distances = names.map((name) => distance(simplify(word), simplify(name)));
  const least = Math.min(...distances);
  return least <= slips ? names[distances.indexOf(least)] : undefined;
}
