// The audience extends the description. prd.json also keeps it apart, so that a rebuild can replace either one.

export function withAudience(description: string, audience: string): string {
  const subject = withoutAudience(description, audience);
  if (!audience || !subject) return subject || audience;
  return `${subject}${/[.!?。！？…]$/.test(subject) ? "" : "."} ${audience}`;
}

export function withoutAudience(description: string, audience: string): string {
  if (description === audience) return "";
  const subject = description.slice(0, -` ${audience}`.length);
  return audience && description.endsWith(` ${audience}`) && /[.!?。！？…]$/.test(subject) ? subject : description;
}
