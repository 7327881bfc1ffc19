// Trackers have no field for criteria, so people list them in the description, under a name or as checkboxes.
import type { Draft } from "../draft.ts";
import { parseMarkdown } from "../read/markdown.ts";
import { type Block, sourceOf } from "../read/outline.ts";
import { boxesOf, isOpen } from "./boxes.ts";
import { commandsIn } from "./commands.ts";
import { findCriteria } from "./criteria.ts";
import { allPartsOf, type Part } from "./parts.ts";

/** Notes the description's open boxes, and takes criteria out of it if the draft has none. */
export function readIssueBody(draft: Draft): void {
  if (!draft.description.some((text) => /^ {0,3}(?:[-*+]|\d+[.)]) |`|\[ \]|☐/m.test(text))) return;
  const { children } = parseMarkdown(draft.description.join("\n\n"));
  const parts = allPartsOf(children).filter(isIssueForm(children) ? statesWork : () => true);
  draft.hasOpenBoxes ||= parts.flatMap(boxesOf).some(isOpen);
  if (draft.criteria.length > 0) return;
  const { texts, spent, isSure } = findCriteria(children, parts);
  draft.commands = draft.commands.concat(commandsIn(children));
  if (!isSure) return;
  draft.criteria = texts;
  draft.description = [sourceOf(children, new Map(spent.map((block) => [block, ""])))];
}

/** GitHub writes a form as nothing but `### Question`, an empty line and the answer. */
function isIssueForm(blocks: readonly Block[]): boolean {
  return blocks.length > 1 && blocks.every(({ depth, children }) => depth === 3 && children[0]?.spaced);
}

/** A form's checkboxes are choices, such as the platforms affected, unless its field is for criteria or steps. */
function statesWork(part: Part): boolean {
  if (part.blocks[0]?.plain === "No response") return false;
  return part.field === "criteria" || part.field === "verify" || part.field === "steps" || boxesOf(part).length === 0;
}
