// Brings the text of the PRD sections that a task cites, such as `§1.2`, into its description.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../../core/user-error.ts";
import type { Draft, FileReading, Remark } from "../draft.ts";
import { MAX_BYTES } from "../limits.ts";
import { readPlan } from "../plan/from-markdown.ts";
import { decode } from "../read/decode.ts";
import { type Markdown, markdownOf } from "../read/document.ts";
import { isInside, nameOf, readBytes } from "../read/files.ts";
import { isHeading, sourceOf } from "../read/outline.ts";
import { clip } from "../strings.ts";
import type { Prefill } from "../types.ts";

const LONGEST_QUOTE = 20_000;
const SECTION_NUMBER = /\d{1,4}(?:\.\d{1,4}){0,5}/g;

interface CitedDocument {
  name: string;
  sections: Map<string, string>;
  /** Task files say nothing of the project, and their PRD does. */
  prefill: Prefill;
}

export function quoteCitedSections(readings: readonly FileReading[], root: string): void {
  const documents = new Map<string, CitedDocument>();
  // Many tasks may cite one long section, so all quotes share a limit.
  let room = MAX_BYTES;
  const quote = (draft: Draft, number: string, document: CitedDocument | undefined): Remark => {
    if (!document) return ["Cited sections whose document was not found", `§${number}`];
    const text = document.sections.get(number);
    if (text === undefined) return [`Cited sections not found in ${document.name}`, `§${number}`];
    const part = clip(text, Math.max(1, Math.min(LONGEST_QUOTE, room)));
    room -= part.length;
    draft.description.push(`From ${document.name} §${number}:\n\n${part}`);
    return [`${part === text ? "Quoted" : "Quoted in part"} from ${document.name}`, `§${number}`];
  };

  for (const reading of readings) {
    for (const draft of reading.drafts) {
      for (const citation of draft.citations.map((text) => text.slice(0, 500))) {
        const path = documentFor(citation, reading.path, root);
        if (path && !documents.has(path)) documents.set(path, readCited(path, root));
        const document = documents.get(path ?? "");
        reading.prefill = { ...document?.prefill, ...reading.prefill };
        const numbers = citation.replace(/\S*\.md\S*|\([^()]*\)/g, "").match(SECTION_NUMBER);
        for (const number of new Set(numbers)) reading.remarks.push(quote(draft, number, document));
      }
    }
  }
}

/** The Markdown file that the citation names, else a PRD.md near the task. Text from a file must not reach far. */
function documentFor(citation: string, task: string, root: string): string | undefined {
  const named = /[^\s([`]+\.md\b/.exec(citation)?.[0];
  const above = dirname(dirname(task));
  const folders = [above, dirname(task), join(root, "docs"), root];
  return (
    named
      ? [dirname(task), ...folders].map((folder) => resolve(folder, named))
      : folders.flatMap((folder) => ["PRD.md", "prd.md"].map((name) => join(folder, name)))
  )
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .find((path) => isInside(root, path) || (!isInside(root, task) && [above, dirname(task)].includes(dirname(path))));
}

function readCited(path: string, root: string): CitedDocument {
  const document: CitedDocument = { name: nameOf(path, root), sections: new Map(), prefill: {} };
  let markdown: Markdown;
  try {
    markdown = markdownOf(decode(readBytes(path), []));
  } catch (error) {
    // A document that cannot be read costs its quotes and a remark, and not the import.
    if (error instanceof UserError || (error as NodeJS.ErrnoException).code) return document;
    throw error;
  }
  for (const heading of markdown.blocks.filter(isHeading)) {
    const number = /^(?:§ ?)?(\d+(?:\.\d+)*)[.):]?(?: |$)/.exec(heading.plain)?.[1];
    if (number && !document.sections.has(number)) document.sections.set(number, sourceOf([heading]));
  }
  return { ...document, prefill: readPlan(markdown, { drafts: [], remarks: [] }, []).prefill ?? {} };
}
