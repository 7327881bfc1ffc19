import { expect, test } from "vitest";
import { isFailedDownload } from "../../helpers/run/lanes/downloads.ts";
import { keepBothAdditions, MARKER_SIZE, withUsualMarkers } from "../../helpers/run/queue/additions.ts";
import { queueActions } from "../../helpers/run/queue/order.ts";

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

const green = (parent, commit) => ({ parent, result: "green", candidate: { commit } });
const checking = (parent, commit) => ({ parent, result: "checking", commit });
const red = (parent) => ({ parent, result: "red" });

test.for([
  [
    "checks one on top of another that is still being checked",
    [checking("tip", "a"), undefined, undefined],
    ["check 1 on a"],
  ],
  ["lands only the head", [green("tip", "a"), green("a", "b")], ["land 0"]],
  [
    "remakes what is behind a red, which waits for its turn",
    [checking("tip", "a"), red("a"), green("b", "c")],
    ["check 2 on a"],
  ],
  [
    "cancels what is behind a red, and looks into the head",
    [red("tip"), checking("a", "b")],
    ["investigate 0", "cancel 1"],
  ],
  [
    "lands nothing past a head that is being looked into",
    [{ parent: "tip", result: "investigating" }, green("tip", "b")],
    [],
  ],
  ["starts again after a commit from outside", [green("old", "a"), green("a", "b")], ["check 0 on tip"]],
])("the queue %s", ([, trials, actions]) => {
  const queue = trials.map((trial, id) => ({ id, trial }));
  const describe = ({ kind, id, parent }) => `${kind} ${id}${parent ? ` on ${parent}` : ""}`;
  expect(queueActions(queue, "tip", true).map(describe)).toEqual(actions);
});

test.for([
  ["npm error code EAI_AGAIN", true],
  [" ERR_PNPM_FETCH_503  GET https://registry.example/a: Service Unavailable - 503", true],
  ["error: Failed to fetch: `https://index.example/a`\n  Caused by: error sending request for url", true],
  ["dial tcp: lookup proxy.example: i/o timeout", true],
  ["npm error code E404", false],
  ["npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync", false],
])("%j is a failed download: %s", ([tail, isNetworks]) => {
  expect(isFailedDownload({ exitCode: 1, tail })).toBe(isNetworks);
});
