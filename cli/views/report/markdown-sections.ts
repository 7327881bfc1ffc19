// A Markdown document that can be cut to a length, from its least important part up. This is pure.

export interface Section {
  /** It is left out with the last of the items. */
  lead?: string;
  items: string[];
  /** Whether the items are the lines of one list or table. Otherwise each is a paragraph. */
  isList?: boolean;
  /** The lowest gets its room first. */
  rank: number;
}

const NOTE = "This is shortened to fit. For all of it, run `plop-ralph report` on the branch.";
/** Enough for the line that says how many items were left out. */
const ROOM_FOR_COUNT = 30;

export function paragraphs(blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

function render({ lead, items, isList }: Section): string {
  if (items.length === 0) return "";
  // The rows of a table follow its head directly.
  const gap = lead?.endsWith("|") ? "\n" : "\n\n";
  return (lead ? lead + gap : "") + items.join(isList ? "\n" : "\n\n");
}

/** With as many of its first items as fit. */
function shortened(section: Section, room: number): string {
  let left = room - (section.lead?.length ?? 0) - ROOM_FOR_COUNT;
  const items = section.items.filter((item) => {
    left -= item.length + (section.isList ? 1 : 2);
    return left >= 0;
  });
  return items.length ? `${render({ ...section, items })}\n\nAnd ${section.items.length - items.length} more.` : "";
}

export function wholeDocument(sections: Section[]): string {
  return `${paragraphs(sections.map(render))}\n`;
}

export function shortenedDocument(sections: Section[], room: number): string {
  const texts = new Map<Section, string>();
  let left = room - NOTE.length - 1;
  if (left < 0) return "";
  for (const section of sections.toSorted((a, b) => a.rank - b.rank)) {
    const whole = render(section);
    const text = whole.length + 2 <= left ? whole : shortened(section, left - 2);
    texts.set(section, text);
    if (text) left -= text.length + 2;
  }
  return `${paragraphs([...sections.map((section) => texts.get(section)), NOTE])}\n`;
}
