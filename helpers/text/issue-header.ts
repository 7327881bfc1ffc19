/** What `gh issue view` prints to a pipe before the issue's text. */
const ISSUE_HEADER = /^title:\t(.*)\n(?:[\w-]+:.*\n)+--$/m;

/** `marks` go before the title, as `# ` does to make a heading of it. */
export function withHeaderAsTitle(text: string, marks = ""): string {
  return text.replace(ISSUE_HEADER, (_, title) => `${marks}${title}\n`);
}
