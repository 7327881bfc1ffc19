// Recognises the stories that an earlier import brought in, even if their file was edited or moved since.
import type { Story } from "../../backlog/types.ts";
import { groupBy } from "../collections.ts";
import { STANDARD_INPUT } from "../read/files.ts";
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

    for (const entry of entries) {
      const match = !entry.known && may(entry) ? waiting.get(keyOf(entry.story) ?? "")?.pop() : undefined;
      if (!match) continue;
      taken.add(match);
      Object.assign(entry, { known: true, story: match });
    }
  };
  // Anything may be piped in, so there a title proves nothing without its id.
  const isFromFile = ({ origin }: Entry): boolean => origin !== STANDARD_INPUT;
  matchBy(
    (story) => story.source && `${story.source}\n${story.title}`,
    ({ draft }) => draft.id !== undefined,
  );
  matchBy((story) => story.source && `${fileOf(story)}\n${story.title}`, isFromFile);
  // Any two plans may have a bare `Update the docs`. It is a repeat only in a file that is mostly repeats.
  const outline = (story: Story): string => JSON.stringify([story.title, story.acceptanceCriteria]);
  const had = new Set(existing.map(outline));
  const isCopy = (all: Entry[]): boolean => all.filter(({ story }) => had.has(outline(story))).length * 2 > all.length;
  const copies = new Set(
    [...groupBy(entries, ({ file }) => file)].filter(([, all]) => isCopy(all)).map(([file]) => file),
  );
  matchBy(outline, ({ file, draft }) => copies.has(file) && draft.criteria.length > 0);
  matchBy(
    (story) => `${story.title}\n${text(story)}`,
    ({ file, draft }) => copies.has(file) || draft.criteria.length > 0,
  );
  matchBy((story) => story.source && `${story.source}\n${text(story)}`, isFromFile);
  // A file may be reused for new work under the old ids. Only where the rest of it is known is a new title an edit.
  const familiar = new Set(entries.filter(({ known }) => known).map(({ file }) => file));
  matchBy(
    (story) => story.source,
    (entry) =>
      (familiar.has(entry.file) || (entry.file.isOneStory && isFromFile(entry))) &&
      /^\p{L}+[-_]?\d/u.test(entry.draft.id ?? ""),
  );
}
