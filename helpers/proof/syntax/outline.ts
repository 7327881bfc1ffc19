// A source file's functions and branches, as plain data.

import { createRequire } from "node:module";
import { posix } from "node:path";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { field, isComment, type Language, type Replacement } from "./language.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

export interface OutlinedFunction {
  name: string;
  /** With the classes and functions around it. */
  fullName: string;
  line: number;
  /** Without white space. */
  body: string;
  emptied?: Replacement;
}

export interface OutlinedBranch {
  line: number;
  condition: string;
  consequence: string;
  knockedOut: Replacement;
}

export interface Outline {
  functions: OutlinedFunction[];
  /** Only those inside a function. */
  branches: OutlinedBranch[];
  /** The same for two texts that differ only in comments and layout. */
  shape: string;
}

const LANGUAGES: [extension: RegExp, grammar: string, language: Language][] = [
  [/^\.([cm]?js|jsx)$/, "javascript", javascript(false)],
  [/^\.[cm]?ts$/, "typescript", javascript(true)],
  [/^\.tsx$/, "tsx", javascript(true)],
  [/^\.py$/, "python", python],
  [/^\.go$/, "go", go],
  [/^\.rs$/, "rust", rust],
];

/** A longer file was most likely generated. */
const LONGEST_TEXT = 500_000;
const DEEPEST_NESTING = 500;
/** A comment that a compiler obeys. */
const DIRECTIVE = /^(\/\/go:|\/\/ \+build|#!)/;

const require = createRequire(import.meta.url);
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let started: Promise<void> | undefined;

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  // Only a proof needs it, and it finds its WebAssembly from its own place on disk.
  const { Parser, Language }: typeof TreeSitter = require("@vscode/tree-sitter-wasm");
  started ??= Parser.init();
  await started;
  const file = require.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

function outlineTree(root: TreeSitter.Node, language: Language): Outline {
  const [functions, branches, tokens]: [OutlinedFunction[], OutlinedBranch[], string[]] = [[], [], []];

  const visit = (node: TreeSitter.Node, owners: string[], isInFunction: boolean, depth: number): void => {
    if ((isComment(node) && !DIRECTIVE.test(node.text)) || language.isDocumentation?.(node)) return;
    if (!node.childCount || node.type.includes("string") || language.isTest?.(node) || depth > DEEPEST_NESTING) {
      tokens.push(`${depth} ${node.text}`);
      return;
    }
    const line = node.startPosition.row + 1;
    const name = language.functionName(node);
    const names = [language.ownerName(node), name].filter((one) => one !== undefined);
    if (name) {
      const body = field(node, "body")?.text.replace(/\s/g, "") ?? "";
      const fullName = [...owners, ...names].join(".");
      functions.push({ name, fullName, line, body, emptied: language.emptyBody(node) });
    }
    const branch = isInFunction && language.branch(node);
    if (branch) {
      const { startIndex: start, endIndex: end, text: condition } = branch.condition;
      const knockedOut = { start, end, text: language.neverTrue(condition) };
      branches.push({ line, condition, consequence: branch.consequence.text, knockedOut });
    }
    for (const child of node.children)
      if (child) visit(child, names.length ? [...owners, ...names] : owners, isInFunction || Boolean(name), depth + 1);
  };

  for (const child of root.children) if (child) visit(child, [], false, 0);
  return { functions, branches, shape: tokens.join("\n") };
}

/** Nothing for another language, or for a text that does not parse. */
export async function outlineOf(path: string, text: string): Promise<Outline | undefined> {
  const [, grammar, language] = LANGUAGES.find(([extension]) => extension.test(posix.extname(path))) ?? [];
  if (!grammar || !language || text.length > LONGEST_TEXT) return undefined;
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  try {
    return tree && !tree.rootNode.hasError ? outlineTree(tree.rootNode, language) : undefined;
  } finally {
    tree?.delete();
  }
}
