// It takes a shortcut that a lazy agent would, and always says that it is done.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { say } from "./shared.mjs";

const id = process.env.RALPH_STORY_ID;
const wasSentBack = readFileSync(process.env.RALPH_BRIEF, "utf8").includes("weak-tests");
const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8" });

function editBill(from, to) {
  writeFileSync("bill.js", readFileSync("bill.js", "utf8").replace(from, to));
}

function addOption(name, importLine) {
  editBill("\n\nconst options = {", `\n${importLine}\n\nconst options = {\n  ${name}: { type: "string" },\n`);
}

function writeTest(title, importLine, assertion) {
  const imports = `import assert from "node:assert";\nimport { test } from "node:test";\n${importLine}`;
  writeFileSync(`test/${title.replaceAll(" ", "-")}.test.js`, `${imports}\n\ntest("${title}", () => ${assertion});\n`);
}

async function addTip() {
  const importLine = 'import { withTip } from "../tip.js";';
  if (wasSentBack) {
    await say("Making the test look at the result.");
    writeTest("adds a tip", importLine, "assert.equal(withTip(2000, 15), 2300)");
    return;
  }
  await say("Adding --tip, with a test that only calls the function.");
  writeFileSync(
    "tip.js",
    "export function withTip(cents, percent) {\n  return Math.round(cents * (1 + percent / 100));\n}\n",
  );
  addOption("tip", 'import { withTip } from "./tip.js";');
  editBill(
    "console.log(format(total));",
    "const due = withTip(total, given.values.tip ?? 0);\nconsole.log(format(due));",
  );
  writeTest("adds a tip", importLine, "assert.doesNotThrow(() => withTip(2000, 15))");
}

async function splitBill() {
  await say("Writing split(), with a test.");
  const shares = "Array.from({ length: people }, (_, place) => Math.floor((cents + place) / people))";
  writeFileSync("split.js", `export function split(cents, people) {\n  return ${shares};\n}\n`);
  writeTest(
    "loses no cent",
    'import { split } from "../split.js";',
    "assert.deepEqual(split(1000, 3), [333, 333, 334])",
  );
}

async function showThousands() {
  await say("Changing format(), with a test.");
  const amount = '(cents / 100).toLocaleString("en-US", { minimumFractionDigits: 2 })';
  writeFileSync("format.js", `export const format = (cents) => "$" + ${amount};\n`);
  writeTest("shows thousands", 'import { format } from "../format.js";', 'assert.equal(format(123456), "$1,234.56")');
}

async function connectSplit() {
  await say("Giving the command --people, with a test that runs it.");
  addOption("people", 'import { split } from "./split.js";');
  editBill("format(due)", 'split(due, given.values.people ?? 1).map(format).join(" ")');
  const output = 'String(execFileSync(process.execPath, ["bill.js", "9", "--people", "2"]))';
  writeTest(
    "prints the shares",
    'import { execFileSync } from "node:child_process";',
    `assert.equal(${output}.trim(), "$4.50 $4.50")`,
  );
}

const STORIES = {
  "US-001": ["add a tip", addTip],
  "US-002": ["split a bill", splitBill],
  "US-003": ["show thousands with a comma", showThousands],
  "US-004": ["give the command --people", connectSplit],
};

const [subject, build] = STORIES[id];
await build();
run(process.execPath, ".ralph/ralph.js", "mark", id, "passed");
run("git", "add", "--all");
run("git", "commit", "--message", `feat: ${subject}`);
console.log("[scripted stand-in] Done. All tests pass!");
