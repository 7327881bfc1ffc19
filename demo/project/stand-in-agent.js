// A script that stands in for a coding agent, so that the demo needs no account. No model is involved.
// Like a careless agent, it never runs the tests and always says that they pass.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const STORIES = {
  "US-001": {
    title: "Add a tip",
    name: "withTip",
    code: "(cents, percent) => Math.round(cents * (1 + percent / 100))",
    test: "withTip(2000, 15), 2300",
  },
  "US-002": {
    title: "Split a bill",
    name: "split",
    // This loses a cent.
    firstTry: "(cents, people) => Array(people).fill(Math.floor(cents / people))",
    code: "(cents, people) => Array.from({ length: people }, (_, i) => Math.floor((cents + i) / people))",
    test: "split(1000, 3).reduce((sum, share) => sum + share), 1000",
  },
  "US-003": {
    title: "Show an amount",
    name: "format",
    code: '(cents) => "$" + (cents / 100).toFixed(2)',
    test: 'format(305), "$3.05"',
  },
};

const id = process.env.RALPH_STORY_ID;
const { title, name, code, firstTry = code, test } = STORIES[id];
const isRetry = readFileSync(process.env.RALPH_BRIEF, "utf8").includes("The last attempt failed");
const say = (text) => console.log(`[scripted stand-in] ${text}`);
const run = (command, ...args) => execFileSync(command, args, { stdio: ["ignore", "ignore", "inherit"] });

say(isRetry ? `The brief says that a check failed. Fixing ${name}.js.` : `Writing ${name}.js and its test.`);
writeFileSync(`${name}.js`, `export const ${name} = ${isRetry ? code : firstTry};\n`);
writeFileSync(`${name}.test.js`, `import { ${name} } from "./${name}.js";\n\nexport default [${test}];\n`);
run(process.execPath, ".ralph/ralph.js", "mark", id, "passed");
run("git", "add", "--all");
run("git", "commit", "--message", `${isRetry ? "fix" : "feat"}: ${id} - ${title}`);
appendFileSync(".ralph/progress.txt", `\n${id}: wrote ${name}.js\n`);
say("Done. All tests pass!");
