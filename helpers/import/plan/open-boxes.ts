// An open checkbox is work that someone means to do, so a reading that drops most of them is probably wrong.
import type { Remark } from "../draft.ts";
import { type Block, hasCheckbox } from "../read/outline.ts";
import { isOpen } from "../story/boxes.ts";
import { clip } from "../strings.ts";

function openBoxes(blocks: readonly Block[], taken: ReadonlySet<Block>): { all: Block[]; left: Block[] } {
  const all = blocks.filter((block) => hasCheckbox(block) && isOpen(block));
  return { all, left: all.filter((box) => !taken.has(box)) };
}

export function leavesMostOpenBoxes(blocks: readonly Block[], taken: ReadonlySet<Block>): boolean {
  const { all, left } = openBoxes(blocks, taken);
  return left.length * 2 > all.length;
}

export function openBoxWarnings(blocks: readonly Block[], taken: ReadonlySet<Block>): Remark[] {
  if (!leavesMostOpenBoxes(blocks, taken)) return [];
  const { all, left } = openBoxes(blocks, taken);
  const topic = "Warning: most open checkboxes are in no story (if they are work, move them or try --shape checklist)";
  return [[topic, `${left.length} of ${all.length}, starting with "${clip(left[0]?.plain ?? "", 60)}"`]];
}
