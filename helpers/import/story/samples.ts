// Tells what a story shows as an example from what it says of itself.
import { groupBy } from "../collections.ts";
import { tracksWorkOnly } from "../words/fields.ts";
import { idKey, labelOf } from "./label.ts";
import type { Part } from "./parts.ts";

const ANNOUNCES_SAMPLE = /^(?:for example|examples?|samples?)(?:[:,]|$)|\b(?:like this|as follows)\.$/i;

/** `The mock-up shows:` is a sentence, and no name for the story's own work. */
export const isIllustration = ({ opener, field }: Part): boolean =>
  opener?.kind === "text" && !field && /^\p{L}/u.test(opener.text);

/** The `Name: value` lines and table rows that come straight after such a sentence, and the rows of a table of data. */
export function samplesAmong(parts: readonly Part[], storyId: string = ""): Set<Part> {
  const tables = groupBy(parts, ({ opener }) => (opener?.kind === "row" ? opener.parent : undefined));
  const samples = new Set([...tables.values()].filter((rows) => !describeStory(rows, storyId)).flat());
  let before: Part | undefined;
  for (const part of parts) {
    const isValue = part.value !== "" || isRow(part);
    if (before && isValue && (samples.has(before) || introduces(before, part))) samples.add(part);
    before = part;
  }
  return samples;
}

/** An order or a parcel has a status too. The story's own table has its id, or a field that only work has. */
function describeStory(rows: readonly Part[], storyId: string): boolean {
  const id = rows.find(({ field }) => field === "id")?.value.replace(/[*`]/g, "");
  if (id && (idKey(id) === idKey(storyId) || labelOf(id)?.kind === "story")) return true;
  // An id that is not the story's is another thing's.
  return !(id && storyId) && rows.some(({ name }) => tracksWorkOnly(name));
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
