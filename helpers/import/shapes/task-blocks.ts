// `<task><name>…</name><action>…</action></task>`. This only looks like XML: the text inside holds any code unescaped.
import type { Reading } from "../draft.ts";
import { readPlan } from "../plan/from-markdown.ts";
import { type Document, markdownOf } from "../read/document.ts";
import { draftOfCells } from "../story/from-cells.ts";
import { labelOf } from "../story/label.ts";
import { type Field, fieldOf } from "../words/fields.ts";
import { marked, type Shape } from "./shape.ts";

const FIELDS = new Map<string, Field>().set("action", "description").set("done", "criteria").set("what-built", "title");

export const taskBlocks: Shape = {
  name: "task-blocks",
  story: "a <task> block",
  find(document) {
    // A sample in a code fence is no task.
    if (!document.markdown?.blocks.some(({ kind, text }) => kind === "text" && /^<task[ >]/m.test(text)))
      return undefined;
    const [before = "", ...tasks] = document.text.split(/^[ \t]*<task(?=[ >])/m);
    return { ...marked("the file has such blocks"), count: tasks.length, read: () => read(document, before, tasks) };
  },
};

function read(document: Document, before: string, tasks: string[]): Reading {
  const around = [before];
  const drafts = tasks.map((task) => {
    const [inside = "", ...after] = task.split("</task>");
    around.push(after.join(""));
    const attributes = inside.slice(0, inside.indexOf(">") + 1);
    const pairs = [...attributes.matchAll(/ ([\w-]+)="([^"]*)"/g)].map(([, name, value]) => [name, value]);
    const cells = [...pairs, ...elementsIn(inside.slice(attributes.length))].map(([name = "", value]) => {
      return { name, value, field: FIELDS.get(name) ?? fieldOf(name) };
    });
    const draft = draftOfCells(cells);
    draft.commands = draft.commands.map((command) => command.replaceAll("&amp;&amp;", "&&"));
    const label = labelOf(draft.title);
    return label?.kind === "story" ? { ...draft, id: label.id, title: label.rest } : draft;
  });
  // The other elements, such as `<objective>`, are the plan's sections.
  const rest = around
    .join("\n")
    .replace(/^<([\w-]+)>$/gm, "\n## $1\n")
    .replace(/^<\/[\w-]+>$/gm, "");
  const plan = { ...markdownOf(rest), frontMatter: document.markdown?.frontMatter ?? {} };
  return readPlan(plan, { drafts, remarks: [] }, []);
}

/** The elements right inside a task. Text between them is its description. */
function elementsIn(inside: string): string[][] {
  const elements: string[][] = [];
  const tag = /<([\w-]+)>/g;
  let end = 0;
  for (let match = tag.exec(inside); match; match = tag.exec(inside)) {
    const close = inside.indexOf(`</${match[1]}>`, tag.lastIndex);
    if (close < 0) break;
    elements.push(["description", dedent(inside.slice(end, match.index))]);
    elements.push([match[1] ?? "", dedent(inside.slice(tag.lastIndex, close).replace(/<\/?automated>/g, ""))]);
    end = tag.lastIndex = close + match[0].length + 1;
  }
  return [...elements, ["description", dedent(inside.slice(end))]];
}

function dedent(text: string): string {
  const indent = /\n([ \t]*)\S/.exec(text)?.[1] ?? "";
  return text.replaceAll(`\n${indent}`, "\n").trim();
}
