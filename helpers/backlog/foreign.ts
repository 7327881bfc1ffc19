export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a parsed prd.json is another ralph tool's backlog, as opposed to one of ours with a fault in it. */
export function isForeignPrd(document: unknown): boolean {
  if (Array.isArray(document)) return document.length > 0;
  if (!isRecord(document) || "runner" in document) return false;
  const { userStories } = document;
  if (!Array.isArray(userStories)) return holdsRecords(document, 3);
  // Ours from before `runner` was required has a status on every story, and no done flag.
  return userStories.some((story) => !isRecord(story) || !("status" in story) || "passes" in story);
}

function holdsRecords(value: unknown, depth: number): boolean {
  if (Array.isArray(value)) return value.some(isRecord);
  return depth > 0 && isRecord(value) && Object.values(value).some((child) => holdsRecords(child, depth - 1));
}
