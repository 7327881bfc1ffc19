// What of progress.txt outlives a feature. This is pure.

import { PATTERNS_HEADING } from "../core/paths.ts";

/** A heading that names a story, or a line that starts with its id, perhaps after a date or a bullet. */
const START_OF_NOTE = /^(?:#+ .*\b|[^A-Za-z]*)US-\d/;
const HEADING = /^#+(?= )/;

/** The next feature uses the ids again, so a note under one would be read as being about another story. */
export function withoutStoryNotes(progress: string): string {
  const kept: string[] = [];
  // A note ends at a heading of its own level or above. One that has no heading ends at any.
  let noteLevel: number | undefined;
  for (const line of progress.split("\n")) {
    const level = HEADING.exec(line)?.[0].length ?? Infinity;
    const endsNote = level !== Infinity && level <= (noteLevel ?? 0);
    if (endsNote || line.trim() === PATTERNS_HEADING) noteLevel = undefined;
    if (START_OF_NOTE.test(line)) noteLevel ??= level;
    if (noteLevel === undefined) kept.push(line);
  }
  return `${kept.join("\n").replace(/[\r\n]+$/, "") || PATTERNS_HEADING}\n`;
}
