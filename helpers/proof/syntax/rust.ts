import type { Node } from "@vscode/tree-sitter-wasm";
import { atStartOfBlock, branchByFields, field, isComment, type Language, partsOf } from "./language.ts";

const HAS_DEFAULT =
  /^(\(\)|bool|char|[iu](\d+|size)|f\d+|String|&('\w+ )?(str|\[[^;]*\])|(Option|Vec|VecDeque|(Hash|BTree)(Map|Set))<.*>)$/s;
const TEST_ATTRIBUTE = /^#\[(cfg\(test\)|([a-z_]+::)?test\b)/;

/** Nothing for a type that may have no default. A panic would not do, since even a test that asserts nothing notices it. */
function emptyValue(type: Node | undefined): string | undefined {
  if (!type || HAS_DEFAULT.test(type.text)) return "Default::default()";
  if (type.type === "tuple_type") {
    const values = partsOf(type).map(emptyValue);
    return values.includes(undefined) ? undefined : `(${values.join(", ")},)`;
  }
  const value = /^(\w+::)*Result\b/.test(type.text) && emptyValue(partsOf(field(type, "type_arguments"))[0]);
  return value ? `Ok(${value})` : undefined;
}

export const rust: Language = {
  functionName: (node) => (node.type === "function_item" ? field(node, "name")?.text : undefined),
  ownerName: (node) =>
    node.type === "impl_item" ? [field(node, "trait")?.text, field(node, "type")?.text].join(" ") : undefined,
  emptyBody(node) {
    const isConst = partsOf(node).some(({ type, text }) => type === "function_modifiers" && text.includes("const"));
    const value = isConst ? undefined : emptyValue(field(node, "return_type"));
    return value ? atStartOfBlock(field(node, "body"), `if true { return ${value}; }`) : undefined;
  },
  branch(node) {
    const branch = node.type === "if_expression" ? branchByFields(node) : undefined;
    // `if let` binds names, and so cannot be put in brackets.
    return branch?.condition.type.startsWith("let_") ? undefined : branch;
  },
  neverTrue: (condition) => `(${condition}) && false`,
  isTest(node) {
    if (node.type !== "mod_item" && node.type !== "function_item") return false;
    let above = node.previousNamedSibling;
    for (; above && (above.type === "attribute_item" || isComment(above)); above = above.previousNamedSibling)
      if (TEST_ATTRIBUTE.test(above.text)) return true;
    return false;
  },
};
