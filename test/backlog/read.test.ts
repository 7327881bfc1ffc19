import { expect, test } from "vitest";
import { isForeignPrd } from "../../helpers/backlog/foreign.ts";
import { parseDocument, readDocument } from "../../helpers/backlog/read.ts";
import { createSandbox } from "../support/sandbox.ts";

test("a BOM and CRLF are accepted", () => {
  expect(parseDocument(Buffer.from('\uFEFF{\r\n"a": "é"\r\n}\r\n'))).toEqual({ a: "é" });
});

test.for([
  ['{\n  "a": 1,\n}', "line 3, column 1: expected a name in double quotes"],
  ['\uFEFF{ "a" 1 }', "line 1, column 7: expected a colon"],
  ['{\n  // note\n  "a": 1\n}', "line 2, column 3: JSON has no comments"],
  ['{\n<<<<<<< HEAD\n  "a": 1\n}', "line 2, column 1: a merge conflict"],
  ['{ "a": "C:\\Users" }', "line 1, column 8: a backslash must be doubled"],
  ['{ "a": [1', "line 1, column 10: expected ]"],
  [" \n", "prd.json is empty"],
  ["[".repeat(100_000), "nested too deeply"],
])("broken JSON is explained (%#)", ([text, message]) => {
  expect(() => parseDocument(Buffer.from(text))).toThrow(message);
});

test.for([
  Buffer.from('\uFEFF{"a":1}', "utf16le"),
  Buffer.from('{"a":1}', "utf16le"),
  Buffer.from('{"a":"é"}', "latin1"),
])("another encoding is refused and not guessed (%#)", (bytes) => {
  expect(() => parseDocument(bytes)).toThrow("Save it as UTF-8.");
});

test("an absent file is undefined, and an unreadable one is an error", (context) => {
  const sandbox = createSandbox(context, { init: false });
  expect(readDocument(sandbox.root)).toBeUndefined();
  sandbox.write("prd.json/inside", "");
  expect(() => readDocument(sandbox.root)).toThrow("Cannot read prd.json");
});

test.for([
  [{ userStories: [{ id: "US-001", passes: false }] }, true],
  [{ stories: [{ title: "a", status: "open" }] }, true],
  [{ plan: { tasks: [{ title: "a" }] } }, true],
  [[{ description: "a" }], true],
  [{ userStories: [{ id: "US-001", status: "todo" }] }, false],
  [{ runner: {}, userStories: [{ passes: true }] }, false],
  [{}, false],
  [null, false],
])("%j is another tool's backlog: %s", ([document, isForeign]) => {
  expect(isForeignPrd(document)).toBe(isForeign);
});
