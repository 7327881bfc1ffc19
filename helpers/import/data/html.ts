const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", nbsp: " " };

/** Some trackers export their rich text as HTML. Text that only mentions a tag is left alone. */
export function withoutHtml(text: string): string {
  if (!/^<(?:div|p|ul|ol)\b/i.test(text) || !/<\/(?:div|p|ul|ol)>$/i.test(text.trimEnd())) return text;
  return text
    .replace(/<li\b[^<>]*>/gi, "\n- ")
    .replace(/<br ?\/?>|<\/(?:div|p|ul|ol|h\d)>/gi, "\n")
    .replace(/<\/?[a-z][^<>]*>/gi, "")
    .replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => ENTITIES[name] ?? "")
    .trim();
}
