// A checklist or table that repeats the stories is often the only place where they are ticked off or put in order.
import type { Draft } from "../draft.ts";
import { type Block, hasCheckbox } from "../read/outline.ts";
import { rowsOfTable } from "../story/columns.ts";
import { draftOfPassage } from "../story/from-blocks.ts";
import { readRows } from "../story/from-rows.ts";
import { idKey } from "../story/label.ts";
import { fold } from "../strings.ts";

/** Gives the stories the states and dependencies that they lack. Gives back the checkboxes that only repeat them. */
export function applySummaries(drafts: readonly Draft[], blocks: readonly Block[]): Block[] {
  const byKey = new Map(drafts.flatMap((draft) => keysOf(draft).map((key) => [key, draft] as const)));
  const repeats: Block[] = [];
  for (const block of blocks) {
    const isProgress = /progress|status|summary|overview/i.test(block.parent?.plain ?? "");
    for (const row of rowsIn(block)) {
      const [draft] = keysOf(row).flatMap((key) => byKey.get(key) ?? []);
      // `- [x] US-1 was reviewed` ticks something else off.
      const isSame = fold(row.title) === fold(draft?.title ?? "");
      if (!draft || !(isSame || isProgress)) continue;
      if (draft.signs.length === 0)
        draft.signs = row.signs.map(({ status }) => ({ status, reason: "the summary marks it so" }));
      if (draft.dependsOn.length === 0) draft.dependsOn = row.dependsOn;
      if (isSame && row.description.join("") === "" && block.children.length === 0) repeats.push(block);
    }
  }
  return repeats;
}

function rowsIn(block: Block): Draft[] {
  if (block.kind === "table") return readRows(rowsOfTable(block)).drafts;
  return hasCheckbox(block)
    ? [draftOfPassage({ opener: block, isLabelled: block.label?.id !== undefined, number: block.number, body: [] })]
    : [];
}

/** A bare number could be any list's, so there only the title tells. */
function keysOf({ id = "", title }: Draft): string[] {
  return [/\p{L}/u.test(id) ? idKey(id) : "", fold(title)].filter(Boolean);
}
