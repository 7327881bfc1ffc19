// What the Markdown around the stories says about the project.
import { countOf } from "../../text/wording.ts";
import { joinReadings, type Reading, type Remark } from "../draft.ts";
import type { Markdown } from "../read/document.ts";
import { plain } from "../read/inline.ts";
import { type Block, hasCheckbox, isHeading, outermost, sourceOf, walk } from "../read/outline.ts";
import { commandsIn } from "../story/commands.ts";

import { wordCount } from "../strings.ts";
import type { Prefill } from "../types.ts";
import { namesBacklog } from "../words/headings.ts";
import { readSettings } from "./from-data.ts";
import { openBoxWarnings } from "./open-boxes.ts";
import { applySummaries } from "./summaries.ts";

const DOCUMENT_WORD =
  /^(?:(?:product |implementation |feature |project |epic )*(?:prd|plan|spec(?:ification)?|requirements?|roadmap|breakdown)(?: doc(?:ument)?)?)\b|^(?:ralph fix|fix|implementation|product|project|sprint)$/i;

/** Adds what the rest of the document says to the reading of its stories, which were made of the `taken` blocks. */
export function readPlan(markdown: Markdown, stories: Reading, taken: readonly Block[]): Reading {
  const { root, blocks, title, headings, frontMatter } = markdown;
  const gone = new Set(walk(taken));
  const firstStory = blocks.findIndex((block) => gone.has(block));
  const outside = blocks.filter((block) => !gone.has(block));
  for (const repeat of applySummaries(stories.drafts, outside)) gone.add(repeat);
  const isLeft = (block: Block): boolean => !isHeading(block) && !gone.has(block);
  const bare = outside.filter((block) => isHeading(block) && !walk(block.children).some(isLeft));
  const sections = headings.filter(({ children }) => children.some(isLeft) && !children.some((each) => gone.has(each)));
  const rest: Reading = {
    drafts: [],
    remarks: [...sections.map(sectionRemark), ...openBoxWarnings(blocks, gone)],
    prefill: prefillOf(firstStory < 0 ? blocks : blocks.slice(0, firstStory), title),
    commands: commandsIn(outermost(sections)),
    planText: sourceOf(root.children, new Map([...gone, ...bare].map((block) => [block, ""]))),
  };
  const whole = joinReadings(joinReadings(readSettings(frontMatter), rest), stories);
  // A setting that came with the stories was named as one, so it is surer than a title or a first sentence.
  return { ...whole, prefill: { ...whole.prefill, ...stories.prefill } };
}

/** From the blocks before the first story: lines such as `Goal:` and `Branch:`, the title, and the first sentence. */
function prefillOf(opening: readonly Block[], title?: Block): Prefill {
  const lines = opening.flatMap(({ named, parent }) => {
    const { name = "", value = "" } = named ?? {};
    const isSetting = (parent?.depth ?? 0) < 2 && !/^feature$/i.test(name);
    return isSetting ? [[name, plain(value).replaceAll("`", "")]] : [];
  });
  const { prefill = {} } = readSettings(Object.fromEntries(lines));
  const name = title?.depth === 1 && !title.label?.id ? projectName(title.plain) : undefined;
  if (name) prefill.project ??= name;
  const prose = opening.filter(({ kind, named, text }) => kind === "text" && !named && !/^[>![<]/.test(text));
  const intro = prose.find((block) => wordCount(block.plain) > 3)?.plain.slice(0, 1000);
  if (intro) prefill.description ??= /^.{20,}?(?:[.!?](?= \p{Lu})|。)|.*/u.exec(intro)?.[0];
  return prefill;
}

function sectionRemark({ plain: heading, children }: Block): Remark {
  const boxes = walk(children.filter((child) => !isHeading(child))).filter(hasCheckbox).length;
  return [
    "Sections not taken as stories",
    boxes > 0 ? `${heading} (${countOf(boxes, "checkbox", "checkboxes")})` : heading,
  ];
}

/** `PRD: Shop` and `User Stories - Shop` both name the Shop. */
function projectName(heading: string): string | undefined {
  const parts = heading
    .slice(0, 200)
    .split(/[:：]| [—–|-] |(?<=plan) for /i)
    .map((part) => part.trim().replace(/ (?:(?:implementation )?plan|prd|roadmap|backlog)$/i, ""));
  return parts.find(
    (part) => /\p{L}/u.test(part) && !DOCUMENT_WORD.test(part) && !(namesBacklog(part) && wordCount(part) <= 2),
  );
}
