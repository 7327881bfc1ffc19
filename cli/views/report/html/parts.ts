// Small pieces that several sections of the page share.

import type { Advice } from "../../advice.ts";
import { type Content, html, type Markup } from "./markup.ts";

const MARKS = { passed: "✓", in_progress: "▸", blocked: "✕", warn: "?", todo: "·" };

export function mark(kind: keyof typeof MARKS, meaning: string): Markup {
  return html`<span class="mark ${kind}" role="img" aria-label="${meaning}" title="${meaning}">${MARKS[kind]}</span>`;
}

/** `aside` stands beside the heading. */
export function section(id: string, heading: string, body: Content, aside?: Content): Markup {
  return html`<section id="${id}"><div class="heading"><h2>${heading}</h2>${aside}</div>${body}</section>`;
}

export function commands(advice: Advice[]): Markup | false {
  const items = advice.map(({ text, command }) => html`<li>${text}: <code class="command">${command}</code></li>`);
  return items.length > 0 && html`<ul class="commands">${items}</ul>`;
}

export function bullets(items: Content[]): Markup {
  return html`<ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}
