import { readdirSync, readFileSync } from "node:fs";

/** Only the first twelve words of a scenario's name go into its record's. */
const fileFor = (name) => `expected/${name.toLowerCase().match(/\w+/g).slice(0, 12).join("-")}.txt`;

// Each test file runs by itself, so the other files' scenarios are known only from their text.
const namesInSources = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".test.ts"))
  .flatMap((file) => [...readFileSync(`${import.meta.dirname}/${file}`, "utf8").matchAll(/\bscenario\(\s*"(.+?)",/g)])
  .map(([, name]) => name);
const claimed = new Set();

export function claimRecordFile(name) {
  const file = fileFor(name);
  if (claimed.has(file) || namesInSources.filter((other) => fileFor(other) === file).length > 1) {
    throw new Error(`Two scenarios would share ${file}. Rename "${name}".`);
  }
  claimed.add(file);
  return file;
}
