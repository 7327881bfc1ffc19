// Tells an epic over its stories from a story over its steps.
import { type Label, numberOf } from "../label.ts";
import { fieldNamed } from "../words/fields.ts";
import { kindOf } from "../words/kinds.ts";
import { type Body, readBody } from "./body.ts";
import { partsOf } from "./parts.ts";
import { ancestorsOf, type Section } from "./tree.ts";

/** The sections that hold stories, and so are none. */
export function containersIn(labels: ReadonlyMap<Section, Label | undefined>): Set<Section> {
  const bodies = new Map<Section, Body>();
  const ownBody = (section: Section): Body => {
    let body = bodies.get(section);
    if (!body) {
      const parts = section.sections.filter(({ heading }) => fieldNamed(heading)?.meaning === "criteria");
      body = readBody(partsOf(section.blocks, parts));
      bodies.set(section, body);
    }
    return body;
  };

  const givesWay = (outer: Section, inner: Section): boolean => {
    const [outerLabel, label] = [labels.get(outer), labels.get(inner)];
    const [outerKind, kind] = [kindOf(outerLabel?.word ?? ""), kindOf(label?.word ?? "")];
    const { formed } = ownBody(inner);
    if (!formed && !label?.id && !kind) return false;
    const extendsNumber = numberOf(label?.id ?? "").startsWith(`${numberOf(outerLabel?.id ?? "")}.`);
    const hasOwnId = extendsNumber || label?.style === "code";
    // A story keeps its numbered steps. Anything else gives way to what is numbered or formed inside it.
    if (outerKind === "story" || (outerLabel?.style === "code" && outerKind !== "group")) {
      return formed && hasOwnId && !ownBody(outer).formed;
    }
    if (!formed && outer.depth > 1 && outerKind !== "group" && ownBody(outer).formed) return false;
    const isNamed = kind === "story" || kind === "feature" || label?.style === "code";
    if (outerKind === "group" && ownBody(outer).namesCriteria) return formed || isNamed;
    return formed || isNamed || extendsNumber || !outerLabel;
  };

  const containers = new Set<Section>();
  for (const [section, label] of labels) {
    const kind = kindOf(label?.word ?? "");
    if (kind === "part" || kind === "aside" || (!label && fieldNamed(section.heading))) continue;
    for (const outer of ancestorsOf(section)) {
      if (outer.depth > 0 && !containers.has(outer) && givesWay(outer, section)) containers.add(outer);
    }
  }
  return containers;
}
