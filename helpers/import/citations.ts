// Brings the text of the PRD sections that a task cites, such as `§1.2`, into its description.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../user-error.ts";
import { decode } from "./decode.ts";
import type { FileReading } from "./draft.ts";
import { isInside, nameOf, readBytes } from "./files.ts";
import { MAX_BYTES } from "./limits.ts";
import { parseMarkdown } from "./markdown/parse.ts";
import { renderSection, type Section, sectionsIn } from "./markdown/tree.ts";
import { clip } from "./strings.ts";

const LONGEST_QUOTE = 20_000;
const SECTION_NUMBER = /\d{1,4}(?:\.\d{1,4}){0,5}/g;

export async function quoteCitedSections(readings: readonly FileReading[], root: string): Promise<void> {
  const documents = new Map<string, Map<string, string>>();
  // Many tasks may cite one long section, so all quotes share a limit.
  let room = MAX_BYTES;
  for (const { path, drafts, remarks } of readings) {
    for (const draft of drafts) {
      for (const citation of draft.citations.map((text) => text.slice(0, 500))) {
        const document = documentFor(citation, path, root);
        if (document && !documents.has(document)) documents.set(document, await numberedSections(document));
        for (const number of new Set(citation.replace(/\S*\.md\S*|\([^()]*\)/g, "").match(SECTION_NUMBER))) {
          const text = documents.get(document ?? "")?.get(number);
          if (!document || text === undefined) {
            remarks.push([
              document
                ? `Cited sections not found in ${nameOf(document, root)}`
                : "Cited sections whose PRD.md was not found",
              `§${number}`,
            ]);
            continue;
          }
          const quote = clip(text, Math.max(1, Math.min(LONGEST_QUOTE, room)));
          room -= quote.length;
          draft.description.push(`From ${nameOf(document, root)} §${number}:\n\n${quote}`);
          remarks.push([
            `${quote === text ? "Quoted" : "Quoted in part"} from ${nameOf(document, root)}`,
            `§${number}`,
          ]);
        }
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

async function numberedSections(path: string): Promise<Map<string, string>> {
  let sections: Section[];
  try {
    sections = sectionsIn(parseMarkdown(await decode(readBytes(path), [])));
  } catch (error) {
    // A document that cannot be read costs its quotes and a remark, and not the import.
    if (error instanceof UserError || (error as NodeJS.ErrnoException).code) return new Map();
    throw error;
  }
  const numbered = sections.toReversed().flatMap((section): [string, string][] => {
    const number = /^(?:§ ?)?(\d+(?:\.\d+)*)[.):]?(?: |$)/.exec(section.heading)?.[1];
    return number ? [[number, renderSection(section)]] : [];
  });
  return new Map(numbered);
}
