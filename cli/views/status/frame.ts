import type { Summary } from "../../../helpers/history/summary.ts";
import { cutLine, wrapLine } from "./fitting.ts";
import type { Output } from "./follow.ts";
import { type Line, type Style, span } from "./lines.ts";
import { mostRelevant, overviewLines, storyRows } from "./view.ts";

export interface Scene {
  summary: Summary;
  outputs: Output[];
  /** Why `summary` could not be brought up to date. */
  fault?: string;
}

/** One screen of the live view: never more lines than `rows`, and none wider than `columns`. */
export function frameOf({ summary, outputs, fault }: Scene, columns: number, rows: number): Line[] {
  const faults = fault ? [[span("Out of date: ", "bad"), span(fault)]] : [];
  const top = [...faults, ...overviewLines(summary)].flatMap((line) => wrapLine(line, columns).slice(0, 3));
  // Two blank lines, the output's heading and the footer take four rows.
  const room = Math.max(0, rows - top.length - 4);
  const stories = storyRows(mostRelevant(summary.stories, outputs.length ? Math.ceil(room * 0.45) : room));
  const outputRoom = room - stories.length;
  // The lanes share the room, and each after the first needs a row for its heading too.
  const linesEach = Math.max(1, Math.floor((outputRoom + 1) / outputs.length) - 1);
  const outputRows = outputRoom > 0 ? outputs.flatMap((output) => outputLines(output, linesEach, columns)) : [];
  const body = [...top, [], ...stories, [], ...outputRows].slice(0, rows - 1);
  const blanks = Array.from({ length: rows - 1 - body.length }, (): Line => []);
  return [...body, ...blanks, [span(footerOf(summary), "quiet")]].map((line) => cutLine(line, columns));
}

function outputLines({ label, lines }: Output, room: number, columns: number): Line[] {
  const heading = [span(`── ${label} ${"─".repeat(Math.max(0, columns - label.length - 4))}`, "quiet")];
  if (lines.length === 0) return [heading, [span("No output yet.", "quiet")]];
  return [heading, ...lines.slice(-room).map((line) => [span(line, styleOf(line))])];
}

/** In an agent's output, a call of a tool starts with ">" and an error with "!". */
function styleOf(line: string): Style {
  if (line.startsWith("> ")) return "quiet";
  return line.startsWith("! ") ? "bad" : "plain";
}

function footerOf({ loop, stories }: Summary): string {
  const blocked = stories.find(({ status }) => status === "blocked");
  const isLive = loop.state === "running" || loop.state === "waiting";
  return [
    isLive ? "q leaves the loop running" : "q leaves",
    ...(blocked ? [`why it is blocked: plop-ralph report ${blocked.id}`] : []),
  ].join(" · ");
}
