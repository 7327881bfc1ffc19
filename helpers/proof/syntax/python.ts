import type { Node } from "@vscode/tree-sitter-wasm";
import { branchByFields, field, type Language, partsOf } from "./language.ts";

const EMPTY_VALUES: [RegExp, string][] = [
  [/^str$/, '""'],
  [/^bytes$/, 'b""'],
  [/^int$/, "0"],
  [/^float$/, "0.0"],
  [/^bool$/, "False"],
  [/^[lL]ist(\[.*\])?$/, "[]"],
  [/^[dD]ict(\[.*\])?$/, "{}"],
];

/** Without these an object is broken, and not empty. */
const CONSTRUCTORS = ["__init__", "__new__", "__post_init__"];

function isDocumentation(node: Node): boolean {
  return node.type === "expression_statement" && node.childCount === 1 && node.firstChild?.type === "string";
}

export const python: Language = {
  functionName: (node) => (node.type === "function_definition" ? field(node, "name")?.text : undefined),
  ownerName: (node) => (node.type === "class_definition" ? field(node, "name")?.text : undefined),
  emptyBody(node) {
    // The docstring stays first, since it may hold the tests.
    const first = partsOf(field(node, "body")).find((statement) => !isDocumentation(statement));
    if (!first || /^(pass|\.\.\.)$/.test(first.text) || CONSTRUCTORS.includes(field(node, "name")?.text ?? ""))
      return undefined;
    const type = field(node, "return_type")?.text ?? "";
    const value = EMPTY_VALUES.find(([pattern]) => pattern.test(type))?.[1] ?? "";
    const before = node.text.slice(0, first.startIndex - node.startIndex);
    const separator = /\n[ \t]*$/.exec(before)?.[0] ?? "; ";
    return { start: first.startIndex, end: first.startIndex, text: `${`return ${value}`.trim()}${separator}` };
  },
  branch(node) {
    if (node.type === "if_statement" || node.type === "elif_clause") return branchByFields(node);
    const [consequence, condition] = node.type === "conditional_expression" ? partsOf(node) : [];
    return consequence && condition && { condition, consequence };
  },
  neverTrue: (condition) => `((${condition}) and False)`,
  isDocumentation,
};
