import { oneLine } from "../strings.ts";
import { fieldNamed } from "../words/fields.ts";

// Spans are bounded, so a long run of unclosed markers costs linear time.
const CODE_OR_MARKUP =
  /``[^`].{0,300}?``|`[^`]{1,500}`|\*\*(?![\s/*])((?:[^*]|\*(?!\*)){1,500})\*\*|(?<![\w\]])\[([^[\]]{1,200})\]\((?:[^()\s]{1,300})\)|<!--[^<>]{0,300}-->|<\/?(?:b|strong)>/g;

/** One line without bold, link targets or comments. Code spans keep their backticks, which say what they are. */
export function plain(text: string): string {
  const strip = (source: string): string =>
    source.replace(CODE_OR_MARKUP, (match, bold?: string, link?: string) =>
      match.startsWith("`") ? match : (link ?? strip(bold ?? "")),
    );
  return oneLine(strip(oneLine(text))).replace(/^([*_])([^*_]+)\1$/, "$2");
}

export interface Named {
  name: string;
  /** Empty when the line only introduces what follows. */
  value: string;
}

/** Reads `**Name:** value`, `**Name**: value`, `_Name: value_`, `Name:`, `**Name**`, and `Name: value` for known names. */
export function namedOf(line: string): Named | undefined {
  const emphasised =
    /^(\*\*|__|\*|_)([^*_:：]{1,60})(?:[:：] ?\1|\1 ?(?:\([^()]{1,40}\))?[:：]|\1$)(.*)$/.exec(line) ??
    /^(\*\*|\*|_)([^*_:：]{1,60})[:：](.*)\1$/.exec(line);
  if (emphasised) return { name: emphasised[2]?.trim() ?? "", value: emphasised[3]?.trim() ?? "" };
  const [, name = "", value = ""] = /^([^:：`]{1,60})[:：](?!\/\/)(.*)$/.exec(line) ?? [];
  const known = name !== "" && (value.trim() === "" || fieldNamed(name));
  return known ? { name: name.trim(), value: value.trim() } : undefined;
}

export function isStruck(text: string): boolean {
  return /^~~.*~~/.test(text.slice(0, 1000));
}
