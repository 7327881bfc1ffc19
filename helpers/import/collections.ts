/** Whether at least half of the items, and at least one, pass the test. */
export function most<T>(items: readonly T[], test: (item: T) => unknown): boolean {
  return items.length > 0 && items.filter(test).length * 2 >= items.length;
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

/** Groups in the order of their first member. An item with no key is left out. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K | undefined): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined) addTo(groups, key, item);
  }
  return groups;
}
