// The TypeScript and Python drivers ask git about overlooked files only if the index may flag one.
import { expect, test } from "vitest";
import { isPlainIndex } from "../../templates/drivers/typescript/checkout/unseen.ts";
import { withDriver } from "./python.ts";

// Names of each length up to eight meet every amount of padding.
const FILES = [...Array.from({ length: 8 }, (_, index) => "a".repeat(index + 1)), "é/last"];
const FLAG = "--assume-unchanged é/last";
const INDEXES = [
  ["sha1", [], true],
  ["sha256", [], true],
  ["sha1", [FLAG], false],
  ["sha256", [FLAG], false],
  ["sha1", ["--skip-worktree é/last"], false],
  ["sha1", [FLAG, "--index-version=4"], false],
  ["sha1", [FLAG, "--split-index"], false],
];

test("no index that flags a file is taken for a plain one, and a usual one is", async (context) => {
  const sandbox = withDriver(context);
  const repos = INDEXES.map(([format, updates], number) => {
    const git = (...args) => sandbox.git("-C", `repo-${number}`, ...args);
    for (const file of FILES) sandbox.write(`repo-${number}/${file}`, "");
    git("init", "-q", `--object-format=${format}`);
    git("add", ".");
    git("commit", "-qm", "Start");
    for (const update of updates) git("update-index", ...update.split(" "));
    return [sandbox.path(`repo-${number}/.git/ralph`), git("rev-parse", "HEAD")];
  });
  const expected = INDEXES.map(([, , isPlain]) => isPlain);
  expect(repos.map(([stateFolder, head]) => isPlainIndex({ stateFolder }, head))).toEqual(expected);
  const play = 'result = [is_plain_index(Repo("", {}, folder), head) for folder, head in given]';
  expect(await sandbox.execute(play, repos)).toEqual(expected);
});
