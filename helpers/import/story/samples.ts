// Tells what a story shows as an example from what it says of itself.
import type { Part } from "./parts.ts";

const ANNOUNCES_SAMPLE = /^(?:for example|examples?|samples?)(?:[:,]|$)|\b(?:like this|as follows)\.$/i;

/** `The mock-up shows:` is a sentence, and no name for the story's own work. */
export const isIllustration = ({ opener, field }: Part): boolean =>
  opener?.kind === "text" && !field && /^\p{L}/u.test(opener.text);

/** The `Name: value` lines and table rows that come straight after such a sentence. */
export function samplesAmong(parts: readonly Part[]): Set<Part> {
  const samples = new Set<Part>();
  let before: Part | undefined;
  for (const part of parts) {
    const isValue = part.value !== "" || isRow(part);
    if (before && isValue && (samples.has(before) || introduces(before, part))) samples.add(part);
    before = part;
  }
  return samples;
}

function introduces(part: Part, next: Part): boolean {
  const { opener, field, value, blocks } = part;
  const last = blocks.findLast(({ kind }) => kind !== "row") ?? opener;
  if (last?.kind !== "text") return false;
  const isLeadIn = last === opener && value === "";
  // A table under `Criteria:` holds criteria. A line there may be the next field of an unfilled template.
  if (isLeadIn && field) return isRow(next);
  return (isLeadIn && isIllustration(part)) || ANNOUNCES_SAMPLE.test(last.plain);
}

const isRow = ({ opener, blocks }: Part): boolean => (opener ?? blocks[0])?.kind === "row";
