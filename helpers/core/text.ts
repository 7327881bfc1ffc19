// Putting times, lists and other people's output into words.

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPES = /\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const LINE_WIDTH = 200;

export function plain(text: string): string {
  return text.replace(ESCAPES, "");
}

export function oneLine(text: string): string {
  return text.replaceAll("\n", " ");
}

export function shorten(line: string, width = LINE_WIDTH): string {
  const characters = [...line.slice(0, 2 * width + 2)];
  return characters.length > width ? `${characters.slice(0, width - 3).join("")}...` : line;
}

export function indented(lines: string[], most = 20): string {
  const shown = lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
  return shown.map((line) => `    ${line}`).join("\n");
}

export function indentedText(text: string): string {
  return indented(text.split("\n"), Infinity);
}

export function duration(seconds: number): string {
  const whole = Math.floor(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

export function timestamp(milliseconds = Date.now()): string {
  return `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;
}

export function secondsSince(start: number): number {
  return (Date.now() - start) / 1000;
}
