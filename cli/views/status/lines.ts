import { styleText } from "node:util";
import { safeLine } from "../../../helpers/terminal/text.ts";
import type { Tone } from "../headline.ts";

export type Style = Tone | "strong" | "plain";

/** Text is styled last, so that it can be measured and cut first. */
export interface Span {
  text: string;
  style: Style;
}
export type Line = Span[];

const FORMATS = { good: "green", busy: "cyan", warn: "yellow", bad: "red", quiet: "dim", strong: "bold" } as const;

/** The only way to a Span, so nothing reaches the terminal without being made safe. */
export function span(text: string, style: Style = "plain"): Span {
  return { text: safeLine(text), style };
}

export function paint(line: Line): string {
  const inColour = process.stdout.isTTY && process.stdout.hasColors();
  return line
    .map(({ text, style }) => (inColour && style !== "plain" ? styleText(FORMATS[style], text) : text))
    .join("")
    .trimEnd();
}
