import { fold } from "../strings.ts";

export interface Entry<Meaning> {
  meaning: Meaning;
  /** The word's place in its list. Of two words with one meaning, the earlier is the better sign. */
  place: number;
}

/** A lookup from lists of words, with `-` for a space inside one. It ignores case, accents and punctuation. */
export function wordTable<Meaning extends string>(
  lists: Record<Meaning, string>,
): (word: string) => Entry<Meaning> | undefined {
  const entries = new Map<string, Entry<Meaning>>();
  for (const [meaning, list] of Object.entries(lists) as [Meaning, string][]) {
    for (const [place, word] of list.trim().split(/\s+/).entries()) entries.set(fold(word), { meaning, place });
  }
  return (word: string): Entry<Meaning> | undefined => entries.get(fold(word));
}
