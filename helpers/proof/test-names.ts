// The tests in a file, as far as its text shows them.

/** Each captures a test's name last. */
const TEST_NAMES = [
  /(?<![\w.])(?:it|test)(?:\.\w+)?[( ]\s*(["'`])(.+?)\1/g,
  /\bdef (test\w*)/g,
  /\bfunc ([Tt]est\w+)/g,
  /#\[(?:\w+::)?test\][^{]{0,200}?\bfn (\w+)/g,
  /(?:@Test\b|\[(?:Fact|Test)\])[^{]{0,200}?\b(?:void|fun|Task) (\w+)/g,
];

/** What a formatter adds, drops or swaps. */
export const LAYOUT = /[\s"'`,;()]/g;

export interface NamedTest {
  name: string;
  /** What follows its name, up to the first line that is indented no deeper. It has no layout. */
  body: string;
  /** It has a bare `return` that nothing guards, so what follows never runs. */
  returnsEarly: boolean;
}

/** The end of a function's parameters, and the brace or Python's colon after them. */
const START_OF_BLOCK = /(?:=>|\)[^(){}\n]{0,80}?)\s*\{|\)[^():\n]{0,80}:(?=[ \t]*(?:#.*)?\r?\n)/;
const BARE_RETURN = String.raw`return(?: None| undefined)?[ \t]*(?:;|(?=#|//|$))[ \t]*(?:(?:#|//).*$)?`;

function returnsEarly(body: string): boolean {
  const start = START_OF_BLOCK.exec(body);
  if (!start) return false;
  const block = body.slice(start.index + start[0].length);
  const indent = /\n([ \t]+)\S/.exec(block)?.[1] ?? "";
  // It is the first statement, or as deep as that one with more to come.
  return new RegExp(String.raw`^${indent}${BARE_RETURN}\s*[\w(]`, "m").test(indent + block.trimStart());
}

function indentOf(line: string): number {
  return line.search(/\S|$/);
}

export function testsIn(code: string): NamedTest[] {
  const live = code.replace(/^[ \t]*(\/\/|#(?!\[)).*$/gm, "");
  const matches = TEST_NAMES.flatMap((pattern) => [...live.matchAll(pattern)]);
  return matches.map((match) => {
    const indent = indentOf(live.slice(live.lastIndexOf("\n", match.index) + 1));
    const start = match.index + match[0].length;
    const nextAtThatDepth = new RegExp(String.raw`\n[ \t]{0,${indent}}[^\s){]`, "g");
    nextAtThatDepth.lastIndex = start;
    const body = live.slice(start, nextAtThatDepth.exec(live)?.index);
    return { name: match.at(-1) ?? "", body: body.replace(LAYOUT, ""), returnsEarly: returnsEarly(body) };
  });
}
