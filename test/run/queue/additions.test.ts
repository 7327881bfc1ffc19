import { expect, test } from "vitest";
import {
  keepAllNotes,
  keepBothAdditions,
  MARKER_SIZE,
  withUsualMarkers,
} from "../../../helpers/run/queue/additions.ts";

function conflict(ours, theirs, base = "", end = "\n") {
  const [open, middle, divider, close] = [..."<|=>"].map((character) => character.repeat(MARKER_SIZE));
  return `${open} HEAD${end}${ours}${middle} parent${end}${base}${divider}${end}${theirs}${close} abc (feat: it)${end}`;
}

test.for([
  ["two tests with the same local names", "def test_a():\n    env = 1\n", "def test_b():\n    env = 2\n"],
  ["two keys", '  "a": 1,\n', '  "b": { "a": 2 },\n'],
  ["two calls of one function", 'test("a", () => {\n});\n', 'test("b", () => {\n});\n'],
  ["two conditions", "if (a) {\n}\n", "if (b) {\n}\n"],
  ["two links", "https://a.example\n", "https://b.example\n"],
  ["text that looks like markers or a pattern", "Title\n=======\n", "$1 $&\n"],
  ["two methods of one type", "func (f *Set) A() {\n}\n", "func (f *Set) B() {\n}\n"],
])("%s are both kept", ([, ours, theirs]) => {
  expect(keepBothAdditions(`first\n${conflict(ours, theirs)}last\n`)).toBe(`first\n${ours}${theirs}last\n`);
});

test.for([
  ["a Python method", "    async def load(self):\n        pass\n", "    def load(self, path):\n        pass\n"],
  ["a decorated function", "@cached\ndef a():\n    pass\n", "def a():\n    pass\n"],
  ["a JavaScript function", "export function add() {}\n", "export const add = 1;\n"],
  ["a method", "  async save(file: string): Promise<void> {\n  }\n", "  save() {\n  }\n"],
  ["a Rust function", "pub(crate) fn go() {}\n", "fn go() {}\n"],
  ["a JSON key", '  "test:unit": "a",\n', '  "test:unit": "b",\n'],
  ["a key with a space", '"Save as": 1,\n', "'Save as': 2,\n"],
  ["a YAML key", "port: 1\n", "port:\n  - 2\n"],
  ["a variable", "export PORT=1\n", "PORT=2\n"],
  ["a section", "[tool.a]\n", "[tool.a]\n"],
  ["a case", 'case "a":\n  return 1;\n', 'case "a":\n  return 2;\n'],
])("%s that both define goes to the agent", ([, ours, theirs]) => {
  expect(keepBothAdditions(conflict(ours, theirs))).toBeUndefined();
});

test("a changed line, or one name in two places, is no addition, and CRLF stays", () => {
  expect(keepBothAdditions(conflict("a\n", "b\n") + conflict("c\n", "d\n", "old\n"))).toBeUndefined();
  expect(keepBothAdditions(conflict("x = 1\n", "b\n") + conflict("c\n", "x = 2\n"))).toBeUndefined();
  expect(keepBothAdditions(conflict("a\r\n", "b\r\n", "", "\r\n"))).toBe("a\r\nb\r\n");
  expect(withUsualMarkers(conflict("a\n", "b\n"))).toBe(
    "<<<<<<< HEAD\na\n||||||| parent\n=======\nb\n>>>>>>> abc (feat: it)\n",
  );
});

test("a memory file keeps all that was added, and never gets back a line that was changed or removed", () => {
  expect(keepAllNotes(conflict("Tests: a\n", "Tests: b\n"))).toBe("Tests: a\nTests: b\n");
  expect(keepAllNotes(conflict("last\na\n", "last\nb\n", "last\n"))).toBe("last\na\nb\n");
  expect(keepAllNotes(conflict("two\n", "one\n2\n", "one\ntwo\n"))).toBeUndefined();
});
