// A script that stands in for a reviewing agent. It tries each criterion on the code, and fills in the real form.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

/** For each story's criteria, in order: the module, the function, its arguments, and what must hold of the result. */
const TRIALS = {
  "US-001": [["bill.js", "withTip", [2000, 15], (cents) => cents === 2300]],
  "US-002": [["format.js", "format", [123456], (text) => text === "$1,234.56"]],
  "US-003": [
    ["split.js", "split", [900, 3], (shares) => shares.join() === "300,300,300"],
    ["split.js", "split", [1000, 3], (shares) => shares.reduce((sum, share) => sum + share) === 1000],
  ],
  "US-004": [["bill.js", "discounted", [2000, 10], (cents) => cents === 1800]],
};

console.log("[scripted stand-in] Trying each criterion.");
await sleep(1000);
const form = JSON.parse(readFileSync(process.env.RALPH_VERDICT, "utf8"));
for (const [index, [file, name, args, holds]] of TRIALS[process.env.RALPH_STORY_ID].entries()) {
  const result = (await import(pathToFileURL(resolve(file))))[name](...args);
  const evidence = `[scripted stand-in] ${name}(${args.join(", ")}) gave ${JSON.stringify(result)}.`;
  Object.assign(form.criteria[index], { met: holds(result), evidence });
}
for (const finding of form.findings) {
  Object.assign(finding, { justified: false, evidence: "[scripted stand-in] The story does not call for that." });
}
writeFileSync(process.env.RALPH_VERDICT, JSON.stringify(form));
