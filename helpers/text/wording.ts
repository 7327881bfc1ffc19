export function countOf(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** "a, b and c", cut short after `most` items. */
export function listOf(items: readonly string[], conjunction = "and", most = 12): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

/** For somebody's text that goes inside a sentence of ours. */
export function withoutFullStop(text: string): string {
  return text.replace(/(?<!\.)\.$/, "");
}
