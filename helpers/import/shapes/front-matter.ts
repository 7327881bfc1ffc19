// A plan whose tasks are a list in its front matter, as Cursor writes it. The Markdown under it is the plan's text.
import { isRecord } from "../../backlog/foreign.ts";
import { most } from "../collections.ts";
import type { Reading } from "../draft.ts";
import { readPlan } from "../plan/from-markdown.ts";
import type { Markdown } from "../read/document.ts";
import { idKey } from "../story/label.ts";
import { nameOfValue } from "../story/values.ts";
import { kindOf } from "../words/kinds.ts";
import { placesIn } from "./places.ts";
import { records } from "./records.ts";
import { loose, type Shape } from "./shape.ts";

export const frontMatter: Shape = {
  name: "front-matter",
  story: "an entry of a list in the front matter",
  find(document) {
    const { markdown } = document;
    // Any file may list its tags, its authors or related tickets there.
    const lists = placesIn(markdown?.frontMatter)
      .flat()
      .filter(({ key }) => kindOf(key) === "story");
    const entries = lists.flatMap(({ holder }) => Object.values(holder)).filter(isRecord);
    const match = markdown && entries.length > 0 && records.find({ ...document, data: markdown.frontMatter });
    if (!match || match.isOneStory) return undefined;
    const read = (): Reading => readPlan({ ...markdown, frontMatter: {} }, match.read(), []);
    return isIndex(entries, markdown)
      ? { ...match, ...loose("the front matter lists the headings"), read }
      : { ...match, read };
  },
};

/** They have the ids of headings, under which the stories are written in full. */
function isIndex(entries: readonly Record<string, unknown>[], { headings }: Markdown): boolean {
  const headed = new Set(headings.flatMap(({ label }) => (label?.style === "code" ? idKey(label.id ?? "") : [])));
  return most(entries, ({ id }) => headed.has(idKey(nameOfValue(id))));
}
