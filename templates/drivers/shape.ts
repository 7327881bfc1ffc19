// Reduces a JSON Schema to the few keywords that a driver with no dependencies can check.

import type { Shape } from "./typescript/core/prd.ts";

export interface SchemaNode {
  $ref?: string;
  type?: string;
  enum?: string[];
  pattern?: string;
  minimum?: number;
  minLength?: number;
  minItems?: number;
  exclusiveMinimum?: number;
  required?: string[];
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
  definitions?: Record<string, SchemaNode>;
  /** Beside a pattern, it says the pattern in words. */
  description?: string;
}

const ANNOTATIONS = ["$schema", "title", "description", "definitions"];
/** What the drivers check of a value of each type. */
const KEYWORDS: Record<string, string[]> = {
  string: ["type", "pattern", "minLength"],
  integer: ["type", "minimum"],
  number: ["type", "minimum", "exclusiveMinimum"],
  boolean: ["type"],
  array: ["type", "minItems", "items"],
  object: ["type", "required", "properties"],
};

function keywordsKeptOf(node: SchemaNode): string[] {
  if (node.$ref) return ["$ref"];
  if (node.enum) return ["enum"];
  // A driver looks at the pattern alone, where there is one.
  return node.pattern ? ["type", "pattern"] : (KEYWORDS[String(node.type)] ?? []);
}

function inWords(node: SchemaNode, least: number | undefined): string {
  if (node.enum) return `one of ${node.enum.join(", ")}`;
  if (node.pattern) return node.description ?? `text that matches ${node.pattern}`;
  if (node.type === "string") return least ? "text, and not empty" : "text";
  if (node.type === "array") return least ? "a list, and not empty" : "a list";
  if (node.type === "integer") return `a whole number from ${least}`;
  if (node.type === "number")
    return least === undefined ? `a number above ${node.exclusiveMinimum}` : `a number from ${least}`;
  return node.type === "boolean" ? "true or false" : "an object";
}

/** Throws at a keyword that it would drop, since the drivers would then accept what the package refuses. */
export function shapeOf(node: SchemaNode, root = node, where = "#"): Shape {
  const kept = [...keywordsKeptOf(node), ...ANNOTATIONS];
  const dropped = Object.keys(node).filter((keyword) => !kept.includes(keyword));
  if (dropped.length) throw new Error(`The drivers cannot check ${dropped.join(", ")} at ${where} of the schema.`);
  if (node.$ref) {
    const target = root.definitions?.[node.$ref.replace("#/definitions/", "")];
    if (!target) throw new Error(`The schema does not define ${node.$ref}, which ${where} refers to.`);
    return shapeOf(target, root, node.$ref);
  }

  const { type, pattern, required, properties, items } = node;
  const least = node.minimum ?? node.minLength ?? node.minItems;
  const fields = Object.entries(properties ?? {}).map(([name, inner]) => [
    name,
    shapeOf(inner, root, `${where}/${name}`),
  ]);
  return {
    expected: inWords(node, least),
    type,
    enum: node.enum,
    pattern,
    least,
    above: node.exclusiveMinimum,
    required,
    properties: properties && Object.fromEntries(fields),
    items: items && shapeOf(items, root, `${where}/items`),
  };
}
