import { fit, widthOf, wrap } from "../../../helpers/terminal/width.ts";
import type { Line } from "./lines.ts";

export function cutLine(line: Line, columns: number): Line {
  const cut: Line = [];
  let room = columns;
  for (const { text, style } of line) {
    const fitted = fit(text, room);
    cut.push({ text: fitted, style });
    if (fitted !== text) break;
    room -= widthOf(text);
  }
  return cut;
}

/** Wraps a line's last span under itself. A command is left whole, so that it can be copied. */
export function wrapLine(line: Line, columns: number): Line[] {
  const last = line.at(-1);
  const lead = line.slice(0, -1);
  // Wrapping drops the space that a span starts with.
  if (last?.text.startsWith(" ")) lead.push({ ...last, text: " " });
  const indent = lead.reduce((width, { text }) => width + widthOf(text), 0);
  if (!last?.text.trim() || last.style === "strong" || columns - indent < 20) return [line];
  return wrap(last.text, columns - indent).map((text, index) => [
    ...(index === 0 ? lead : [{ ...last, text: " ".repeat(indent) }]),
    { ...last, text },
  ]);
}
