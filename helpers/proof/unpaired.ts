/**
 * The items that have no partner among `others`, where each of those is the partner of one item at most.
 * Partners have the same key. The most telling key comes first, so that of two alike the right one is left.
 */
export function unpaired<Item>(items: Item[], others: Item[], ...keys: ((item: Item) => string)[]): Item[] {
  const left = new Set(items);
  const free = new Set(others);
  for (const keyOf of keys) {
    const waiting = new Map<string, Item[]>();
    for (const item of left) waiting.set(keyOf(item), [...(waiting.get(keyOf(item)) ?? []), item]);
    for (const other of free) {
      const partner = waiting.get(keyOf(other))?.shift();
      if (partner === undefined) continue;
      left.delete(partner);
      free.delete(other);
    }
  }
  return [...left];
}
