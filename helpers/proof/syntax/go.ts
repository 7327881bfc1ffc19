import type { Node } from "@vscode/tree-sitter-wasm";
import { atStartOfBlock, branchByFields, field, type Language, partsOf } from "./language.ts";

/** Passing an error on is seldom tested, and says nothing of the story. */
const ERROR_CHECK = /^\w*[eE]rr\w* != nil$/;

/** Named results start as zero, so a bare return serves for them. */
function zeroValues(result: Node | undefined): string {
  if (!result) return "";
  if (result.type !== "parameter_list") return `*new(${result.text})`;
  const results = partsOf(result);
  if (results.some((one) => field(one, "name"))) return "";
  return results.map((one) => `*new(${one.text})`).join(", ");
}

export const go: Language = {
  functionName: (node) =>
    ["function_declaration", "method_declaration"].includes(node.type) ? field(node, "name")?.text : undefined,
  ownerName(node) {
    const [receiver] = node.type === "method_declaration" ? partsOf(field(node, "receiver")) : [];
    return receiver && field(receiver, "type")?.text.replace("*", "");
  },
  emptyBody: (node) => atStartOfBlock(field(node, "body"), `if true { return ${zeroValues(field(node, "result"))} };`),
  branch(node) {
    const branch = node.type === "if_statement" ? branchByFields(node) : undefined;
    return branch && !ERROR_CHECK.test(branch.condition.text) ? branch : undefined;
  },
  neverTrue: (condition) => `(${condition}) && false`,
};
