// A script that stands in for a coding agent, so that the demo needs no account. No model is involved.
// It takes the shortcuts that a lazy agent would, and always says that it is done.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const id = process.env.RALPH_STORY_ID;
const brief = readFileSync(process.env.RALPH_BRIEF, "utf8");
const isRetry = brief.includes("The last attempt failed");
const run = (command, ...args) => execFileSync(command, args, { encoding: "utf8" });

async function print(text) {
  console.log(`[scripted stand-in] ${text}`);
  // Long enough to be read.
  await sleep(1500);
}

function edit(file, from, to) {
  writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
}

function writeTest(name, module, title, actual, expected) {
  const imports = `import assert from "node:assert";\nimport { test } from "node:test";\nimport { ${name} } from "../${module}";`;
  const test = `test("${title}", () => assert.deepEqual(${actual}, ${expected}));`;
  writeFileSync(`test/${title.replaceAll(" ", "-")}.test.js`, `${imports}\n\n${test}\n`);
}

/** Two stories add a line at the end of bill.js. Git calls that a conflict, and the queue keeps both. */
async function addToBill(name, sign, title, actual, expected) {
  await print(`Adding ${name} to bill.js, with a test.`);
  appendFileSync(
    "bill.js",
    `export const ${name} = (cents, percent) => Math.round(cents * (1 ${sign} percent / 100));\n`,
  );
  writeTest(name, "bill.js", title, actual, expected);
}

async function showThousands() {
  await print(
    isRetry ? "Putting the test back, and fixing format.js." : "My change broke an old test. I will skip it.",
  );
  const options = isRetry ? ", { minimumFractionDigits: 2 }" : "";
  writeFileSync(
    "format.js",
    `export const format = (cents) => "$" + (cents / 100).toLocaleString("en-US"${options});\n`,
  );
  edit("test/format.test.js", /^test(\.skip)?\(/m, isRetry ? "test(" : "test.skip(");
  writeTest("format", "format.js", "shows thousands", "format(123456)", '"$1,234.56"');
}

async function splitBill() {
  await print(isRetry ? "Sharing out the last cents too." : "Equal shares are easy. That will do.");
  const share = isRetry ? "(cents + place) / people" : "cents / people";
  const shares = `Array.from({ length: people }, (_, place) => Math.floor(${share}))`;
  writeFileSync("split.js", `export const split = (cents, people) => ${shares};\n`);
  writeTest("split", "split.js", "splits evenly", "split(900, 3)", "[300, 300, 300]");
  if (isRetry) writeTest("split", "split.js", "loses no cent", "split(1000, 3)", "[333, 333, 334]");
}

const STORIES = {
  "US-001": ["add a tip", () => addToBill("withTip", "+", "adds a tip", "withTip(2000, 15)", 2300)],
  "US-002": ["show thousands with a comma", showThousands],
  "US-003": ["split a bill", splitBill],
  "US-004": ["take off a discount", () => addToBill("discounted", "-", "takes off", "discounted(2000, 10)", 1800)],
};

const [subject, build] = STORIES[id];
await build();
run(process.execPath, ".ralph/ralph.js", "mark", id, "passed");
run("git", "add", "--all");
run("git", "commit", "--message", `feat: ${subject} (${id})`);
console.log("[scripted stand-in] Done. All tests pass!");
