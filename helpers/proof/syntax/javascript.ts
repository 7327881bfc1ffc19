// JavaScript and TypeScript.

import type { Node } from "@vscode/tree-sitter-wasm";
import { atStartOfBlock, branchByFields, field, type Language } from "./language.ts";

const DECLARATIONS = ["function_declaration", "generator_function_declaration", "method_definition"];
const EXPRESSIONS = ["arrow_function", "function_expression", "generator_function"];

/** For each place where a function expression gets a name, the field that holds it. */
const NAME_FIELDS: Record<string, string> = {
  variable_declarator: "name",
  assignment_expression: "left",
  pair: "key",
  field_definition: "property",
  public_field_definition: "name",
};

const EMPTY_VALUES: [RegExp, string][] = [
  [/^string$/, '""'],
  [/^number$/, "0"],
  [/^boolean$|^\w+ is /, "false"],
  [/^[^|(]*\[\]$|^(Readonly)?Array<.*>$/, "[]"],
];

function functionName(node: Node): string | undefined {
  if (DECLARATIONS.includes(node.type)) return field(node, "name")?.text;
  if (!EXPRESSIONS.includes(node.type) || !node.parent) return undefined;
  if (node.parent.type === "export_statement") return field(node, "name")?.text ?? "default";
  const nameField = NAME_FIELDS[node.parent.type];
  return nameField && field(node.parent, nameField)?.text.split(".").at(-1);
}

function emptyValue(type: string): string {
  const promised = /^Promise<(.*)>$/s.exec(type)?.[1];
  if (promised) return `Promise.resolve(${emptyValue(promised)})`;
  return EMPTY_VALUES.find(([pattern]) => pattern.test(type))?.[1] ?? "undefined";
}

/** A compiler sees through a literal `true` or `false`, and then finds faults in the code that is cut off. */
export function javascript(hasTypes: boolean): Language {
  return {
    functionName,
    ownerName: (node) => (/class(_declaration)?$/.test(node.type) ? field(node, "name")?.text : undefined),
    emptyBody(node) {
      const body = field(node, "body");
      // Without its constructor an object is broken, and not empty.
      if (!body || functionName(node) === "constructor") return undefined;
      const type = field(node, "return_type")?.text.replace(/^:\s*/, "") ?? "";
      const value = `${emptyValue(type)}${hasTypes ? " as never" : ""}`;
      if (body.type === "statement_block") return atStartOfBlock(body, `if (Boolean(1)) return ${value};`);
      return { start: body.startIndex, end: body.endIndex, text: `Boolean(1) ? (${value}) : (${body.text})` };
    },
    branch: (node) => (["if_statement", "ternary_expression"].includes(node.type) ? branchByFields(node) : undefined),
    neverTrue: (condition) => `((${condition}) && Boolean(0))`,
  };
}
