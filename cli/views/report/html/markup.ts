import { safeText } from "../../../../helpers/terminal/text.ts";

/** HTML that is safe to place in a page as it is. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | Content[];

/** A template in which every value is escaped, unless it is markup itself. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part.replace(/\n\s+/g, "\n") + render(values[index])).join(""));
}

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(render).join("");
  if (content === false || content === null || content === undefined) return "";
  return safeText(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Number(((part / whole) * 100).toFixed(3)) : 0}%`;
}
