// What the experiments need to know of a language.

import type { Node } from "@vscode/tree-sitter-wasm";

/** A new text for a part of a file. */
export interface Replacement {
  start: number;
  end: number;
  text: string;
}

export interface Branch {
  condition: Node;
  consequence: Node;
}

export interface Language {
  /** The name of a function that has one and a body. Nothing for any other node. */
  functionName(node: Node): string | undefined;
  /** The name of a class, or of whatever else tells two functions of one name apart. */
  ownerName(node: Node): string | undefined;
  /**
   * Makes the function return at once, with nothing. Its body stays behind the return, so that whatever it imports is
   * still used, and the file still compiles. Nothing if it cannot be emptied.
   */
  emptyBody(node: Node): Replacement | undefined;
  branch(node: Node): Branch | undefined;
  /** A condition that has the same effects, and is never true. */
  neverTrue(condition: string): string;
  /** Text that does not run, beside comments. */
  isDocumentation?(node: Node): boolean;
  /** A test that lives in a source file. */
  isTest?(node: Node): boolean;
}

export function field(node: Node, name: string): Node | undefined {
  return node.childForFieldName(name) ?? undefined;
}

export function isComment({ type }: Node): boolean {
  return type.endsWith("comment");
}

/** Its named children, without comments. */
export function partsOf(node: Node | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child) => child !== null).filter((child) => !isComment(child));
}

export function branchByFields(node: Node): Branch | undefined {
  const [condition, consequence] = [field(node, "condition"), field(node, "consequence")];
  return condition && consequence && { condition, consequence };
}

/** For a body in braces. One that holds no statement is empty already. */
export function atStartOfBlock(body: Node | undefined, statement: string): Replacement | undefined {
  if (!body || !partsOf(body).length) return undefined;
  return { start: body.startIndex + 1, end: body.startIndex + 1, text: ` ${statement}` };
}
