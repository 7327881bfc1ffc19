// What a story's checkboxes say about its state.
import { isRecord } from "../../backlog/foreign.ts";
import type { Draft } from "../draft.ts";
import { type Block, hasCheckbox, isItem, walk } from "../read/outline.ts";
import { fieldOf } from "../words/fields.ts";
import { statusOf } from "../words/states.ts";
import { isDeclaration } from "../words/trackers.ts";
import { flagOf } from "../words/values.ts";
import { LIST_MARKER, takeCheckbox } from "./line.ts";
import type { Part } from "./parts.ts";
import { isIllustration } from "./samples.ts";
import { nameOfValue } from "./values.ts";

/** Without those that a template has its reporter tick, which are no part of the work. */
export function boxesOf({ field, blocks }: Part): Block[] {
  return walk(blocks).filter((block) => hasCheckbox(block) && (field === "criteria" || !isDeclaration(block.plain)));
}

/** One that is struck out was dropped. */
export const isOpen = ({ box, plain }: Block): boolean => box !== "passed" && !/^~~.*~~$/.test(plain);

/** `criteria` are the blocks that the story's criteria were read from. */
export function readBoxes(draft: Draft, parts: readonly Part[], criteria: readonly Block[]): void {
  const withBoxes = parts.filter((part) => boxesOf(part).length > 0);
  const boxes = withBoxes.flatMap(boxesOf);
  const ticked = boxes.filter(({ box }) => box === "passed").length;
  if (ticked > 0) draft.ticks = `${ticked} of ${boxes.length} boxes were ticked in the source.`;
  draft.hasOpenBoxes ||= boxes.some(isOpen);
  const isAllBoxes = criteria.filter(isItem).every((item) => walk([item]).some(hasCheckbox));
  if (ticked === boxes.length && isAllBoxes && !withBoxes.every(isIllustration)) {
    draft.signs.push({ status: "passed", reason: "all its checkboxes are ticked" });
  }
}

/** Whether criteria or steps hold an open box: `[ ] text`, or an entry such as `{ text, done: false }`. */
export function holdsOpenBox(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(holdsOpenBox);
  if (isRecord(value)) {
    return Object.entries(value).some(([name, inner]) => {
      const field = fieldOf(name);
      if (field === "done") return flagOf(nameOfValue(inner)) === false;
      if (field === "status") return ["todo", "in_progress"].includes(statusOf(nameOfValue(inner)) ?? "");
      return holdsOpenBox(inner);
    });
  }
  return String(value)
    .split("\n")
    .some((line) => {
      const { box = "passed", text } = takeCheckbox(line.trim().replace(LIST_MARKER, ""));
      return box !== "passed" && text !== "";
    });
}
