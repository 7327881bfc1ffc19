import type { Reading } from "../draft.ts";
import { readPlan } from "../plan/from-markdown.ts";
import { applySpecKit } from "../plan/spec-kit.ts";
import type { Document, Markdown } from "../read/document.ts";
import { blocksOf, draftOfPassage, type Passage } from "../story/from-blocks.ts";

/**
 * How well a shape fits a file.
 * - `marked`: the file says that these are its stories, by their ids, criteria or states.
 * - `likely`: they stand where stories would.
 * - `loose`: only the layout suggests it.
 * - `possible`: taken only when the user names the shape.
 */
export type Fit = (typeof FITS)[number];
const FITS = ["marked", "likely", "loose", "possible"] as const;

export interface Verdict {
  fit: Fit;
  /** Ends the sentence "It fits, as …", or says why it does not. */
  reason: string;
}

export const marked = (reason: string): Verdict => ({ fit: "marked", reason });
export const likely = (reason: string): Verdict => ({ fit: "likely", reason });
export const loose = (reason: string): Verdict => ({ fit: "loose", reason });
export const possible = (reason: string): Verdict => ({ fit: "possible", reason });

export const byFit = (a: { fit: Fit }, b: { fit: Fit }): number => FITS.indexOf(a.fit) - FITS.indexOf(b.fit);

export interface Match extends Verdict {
  count: number;
  /** The whole file is one story. */
  isOneStory?: boolean;
  /** Of a Markdown shape: where its stories are. */
  passages?: Passage[];
  read(): Reading;
}

/** One way in which people write down stories. */
export interface Shape {
  name: string;
  /** Ends the sentence "A story is …". */
  story: string;
  find(document: Document): Match | undefined;
}

type FindPassages = (markdown: Markdown) => (Verdict & { passages: Passage[] }) | undefined;

/** A shape whose stories are passages of Markdown. The rest of the document is the plan's. */
export function markdownShape(name: string, story: string, findPassages: FindPassages): Shape {
  const find = ({ markdown }: Document): Match | undefined => {
    const found = markdown && findPassages(markdown);
    if (!markdown || !found?.passages.length) return undefined;
    const { fit, reason, passages } = found;
    const read = (): Reading => {
      const drafts = passages.map((passage) => draftOfPassage(passage));
      applySpecKit(drafts, passages);
      return readPlan(markdown, { drafts, remarks: [] }, blocksOf(passages));
    };
    return { fit, reason, passages, count: passages.length, read };
  };
  return { name, story, find };
}
