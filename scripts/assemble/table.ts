// The data that every driver carries: the shape of prd.json, the presets, and how to read agents' output.
import { EVENT_RULES, FAILURE_RULES } from "../../helpers/agent-output.ts";
import { AGENTS } from "../../helpers/agents.ts";
import { RUNTIMES } from "../../helpers/runtimes.ts";
import type { Shape } from "../../templates/drivers/typescript/prd.ts";
import type { Preset } from "../../templates/drivers/typescript/runner.ts";
import schema from "../../templates/prd.schema.json" with { type: "json" };

interface SchemaNode {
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
}

function inWords({ type, enum: values, pattern, least, above }: Omit<Shape, "expected">): string {
  if (values) return `one of ${values.join(", ")}`;
  if (pattern) return "US- and three or more digits";
  if (type === "string") return least ? "text, and not empty" : "text";
  if (type === "array") return least ? "a list, and not empty" : "a list";
  if (type === "integer") return `a whole number from ${least}`;
  if (type === "number") return above === undefined ? `a number from ${least}` : `a number above ${above}`;
  return type === "boolean" ? "true or false" : "an object";
}

/** Reduces the schema to the few keywords that a driver with no dependencies can check. */
function shapeOf(node: SchemaNode): Shape {
  const definitions: Record<string, SchemaNode> = schema.definitions;
  if (node.$ref) return shapeOf(definitions[node.$ref.replace("#/definitions/", "")] as SchemaNode);
  const { type, pattern, required, properties, items } = node;
  const least = node.minimum ?? node.minLength ?? node.minItems;
  const rules = { type, enum: node.enum, pattern, least, above: node.exclusiveMinimum };
  const fields = properties && Object.entries(properties).map(([name, inner]) => [name, shapeOf(inner)]);
  return {
    expected: inWords(rules),
    ...rules,
    required,
    properties: fields && Object.fromEntries(fields),
    items: items && shapeOf(items),
  };
}

const presets: Record<string, Preset> = Object.fromEntries(
  AGENTS.map(({ runner, install, login, traps }) => [
    runner.command,
    // A trap that always holds is told once, when scaffolding.
    { install, login, traps: traps?.filter((trap) => trap.when !== "always") },
  ]),
);

export const TABLE = {
  schema: shapeOf(schema),
  validityChecks: RUNTIMES.flatMap((runtime) => runtime.validityChecks),
  presets,
  events: EVENT_RULES,
  failures: FAILURE_RULES,
};

/** The table as JSON, with each row that fits on a line of its own. */
export function tableJson(value: unknown = JSON.parse(JSON.stringify(TABLE)), indent = ""): string {
  const inline = JSON.stringify(value);
  if (inline.length <= 220 || typeof value !== "object") return inline;
  const label = (key: string): string => (Array.isArray(value) ? "" : `${JSON.stringify(key)}: `);
  const rows = Object.entries(value ?? {}).map(
    ([key, row]) => `${indent}  ${label(key)}${tableJson(row, `${indent}  `)}`,
  );
  return `${inline[0]}\n${rows.join(",\n")}\n${indent}${inline.at(-1)}`;
}
