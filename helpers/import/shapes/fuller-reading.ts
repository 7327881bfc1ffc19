// A stray heading or two must not win over a checklist of open work.
import { most } from "../collections.ts";
import { leavesMostOpenBoxes } from "../plan/open-boxes.ts";
import { type Block, isHeading, walk } from "../read/outline.ts";
import { blocksOf, type Passage } from "../story/from-blocks.ts";
import { hasCheckboxes, isFormed } from "./sections.ts";
import type { Match } from "./shape.ts";

/** The match to take instead of the first, if there is one. `blocks` are the whole file's. */
export function fullerReading<T extends Match>(
  [first, ...others]: readonly T[],
  blocks: readonly Block[],
): T | undefined {
  const leavesMost = ({ passages = [] }: Match): boolean =>
    leavesMostOpenBoxes(blocks, new Set(walk(blocksOf(passages))));
  if (!first?.passages || isSeries(first.passages) || !leavesMost(first)) return undefined;
  return others.find((match) => (match.fit === "marked" || match.fit === "likely") && !leavesMost(match));
}

/** A series of stories stands, even beside a longer checklist for the release. */
function isSeries(passages: readonly Passage[]): boolean {
  return passages.length > 1 && most(passages, ({ opener }) => !opener || !onlyGroupsBoxes(opener));
}

function onlyGroupsBoxes(opener: Block): boolean {
  return isHeading(opener) && hasCheckboxes(opener) && !opener.label?.id && !isFormed(opener);
}
