// Recognises the stories that an earlier import brought in, even if their file was edited or moved since.
import type { Story } from "../prd/types.ts";
import { groupBy } from "./collections.ts";
import type { Entry } from "./entries.ts";

const text = (story: Story): string => JSON.stringify([story.description, story.acceptanceCriteria]);

export function fileOf(story: Story): string | undefined {
  return story.source?.replace(/(?<=.)#(?![^#]*\/).*$/, "");
}

/** Points each entry that repeats an existing story at that story. An existing story answers for one entry. */
export function matchRepeats(entries: readonly Entry[], existing: readonly Story[]): void {
  const taken = new Set<Story>();
  const matchBy = (keyOf: (story: Story) => string | undefined, may: (entry: Entry) => boolean = () => true): void => {
    const waiting = groupBy(existing.filter((story) => !taken.has(story)).toReversed(), keyOf);
    if (waiting.size === 0) return;
    for (const entry of entries) {
      const match = !entry.known && may(entry) ? waiting.get(keyOf(entry.story) ?? "")?.pop() : undefined;
      if (!match) continue;
      taken.add(match);
      Object.assign(entry, { known: true, story: match });
    }
  };
  matchBy((story) => story.source && `${story.source}\n${story.title}`);
  matchBy((story) => story.source && `${fileOf(story)}\n${story.title}`);
  // Any two plans may have a bare `Update the docs`. It is a repeat only in a file that is mostly repeats.
  const whole = (story: Story): string => `${story.title}\n${text(story)}`;
  const had = new Set(existing.map(whole));
  const byFile = [...groupBy(entries, ({ file }) => file)];
  const copies = new Set(
    byFile
      .filter(([, all]) => all.filter(({ story }) => had.has(whole(story))).length * 2 > all.length)
      .map(([file]) => file),
  );
  matchBy(whole, ({ file, draft }) => copies.has(file) || draft.criteria.length > 0);
  matchBy((story) => story.source && `${story.source}\n${text(story)}`);
  // A file may be reused for new work under the old ids. Only where the rest of it is known is a new title an edit.
  const familiar = new Set(entries.filter(({ known }) => known).map(({ file }) => file));
  matchBy(
    (story) => story.source,
    ({ file, draft }) => (familiar.has(file) || file.kind === "single") && /^\p{L}+[-_]?\d/u.test(draft.id ?? ""),
  );
}
