import { expect, test } from "vitest";
import { withAdditions } from "../../../helpers/run/lanes/progress.ts";

const BEFORE = "## Codebase Patterns\n- a\n## US-001\ndid\n";
const SHARED = `${BEFORE}## US-002\nother\n`;

test.for([
  ["an appended note", `${BEFORE}## US-003\ndid\n`, `${SHARED}## US-003\ndid\n`],
  [
    "a new pattern",
    "## Codebase Patterns\n- a\n- b\n## US-001\ndid\nmore\n",
    "## Codebase Patterns\n- a\n- b\n## US-001\ndid\n## US-002\nother\nmore\n",
  ],
  ["an overwritten file", "mine\n", `${SHARED}mine\n`],
])("progress.txt keeps the other lanes' lines after %s", ([, after, merged]) => {
  expect(withAdditions(SHARED, BEFORE, after)).toBe(merged);
});
