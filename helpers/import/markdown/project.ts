// What the text around the stories says about the project.
import { settingNamed, settingsOf } from "../data/settings.ts";
import type { Remark } from "../draft.ts";
import { labelOf } from "../label.ts";
import { wordCount } from "../strings.ts";
import type { Prefill } from "../types.ts";
import { fieldNamed } from "../words/fields.ts";
import { kindOf } from "../words/kinds.ts";
import { commandsIn } from "./body.ts";
import { namedOf, plain } from "./inline.ts";
import { partsOf } from "./parts.ts";
import { render, type Section, sectionsIn } from "./tree.ts";

const DOCUMENT_WORD =
  /^(?:(?:product |implementation |feature |project |epic )*(?:prd|plan|spec(?:ification)?|requirements?|roadmap|breakdown)(?: doc(?:ument)?)?)\b/i;

export function projectOf(
  root: Section,
  frontMatter: Record<string, unknown>,
  storySections: ReadonlySet<Section>,
  remarks: Remark[],
): { prefill: Prefill; commands: string[] } {
  const sections = sectionsIn(root);
  const title = sections.find(
    (section) => section.depth === 1 && root.sections[0] === section && !labelOf(section.heading)?.id,
  );
  const firstStory = sections.findIndex(
    (section) => storySections.has(section) && section !== title && section !== root,
  );
  const opening = sections.slice(0, firstStory < 0 ? 3 : Math.min(firstStory, 4));

  const lines = partsOf([...root.blocks, ...(title?.blocks ?? [])]).flatMap(({ name, blocks: [value], from }) =>
    from === "line" && value && settingNamed(name) && !/^feature$/i.test(name)
      ? [[name, plain(render(value)).replaceAll("`", "")]]
      : [],
  );
  const { prefill = {}, commands = [] } = settingsOf(
    { ...Object.fromEntries(lines), ...frontMatter },
    new Set(),
    remarks,
  );
  const name = title && projectName(title.heading);
  if (name) prefill.project ??= name;
  const intro = opening
    .flatMap(({ blocks }) => blocks)
    .find(
      (block) =>
        block.type === "paragraph" && !namedOf(block.text.split("\n", 1)[0] ?? "") && wordCount(block.text) > 3,
    );
  if (intro)
    prefill.description ??= /^.{20,}?(?:[.!?](?= \p{Lu})|。)|.*/u.exec(plain(render(intro).slice(0, 1000)))?.[0];

  const listed = sections
    .filter((section) => !storySections.has(section) && fieldNamed(section.heading)?.meaning === "commands")
    .flatMap(({ blocks }) =>
      blocks.flatMap((block) => (block.type === "list" ? block.items.map((item) => item.text) : [render(block)])),
    )
    .flatMap((text) => (text.includes("\n") ? commandsIn(text) : commandsIn(text.replace(/(?<=`) [—–-] [^`]*$/, ""))));
  return { prefill, commands: commands.concat(listed) };
}

/** `PRD: Shop` and `User Stories - Shop` both name the Shop. */
function projectName(heading: string): string | undefined {
  const parts = heading
    .slice(0, 200)
    .split(/[:：]| [—–|-] |(?<=plan) for /i)
    .map((part) => part.trim().replace(/ (?:(?:implementation )?plan|prd|roadmap|backlog)$/i, ""));
  return parts.find(
    (part) =>
      /\p{L}/u.test(part) &&
      !DOCUMENT_WORD.test(part) &&
      !/^(?:ralph fix|fix|implementation|product|project|sprint)$/i.test(part) &&
      !(kindOf(part) === "story" && wordCount(part) <= 2),
  );
}
