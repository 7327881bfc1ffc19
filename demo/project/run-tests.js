// Each *.test.js file exports what it got and what it expected.
import { readdirSync } from "node:fs";

for (const file of readdirSync(".").filter((name) => name.endsWith(".test.js"))) {
  const [actual, expected] = (await import(`./${file}`)).default;
  if (actual === expected) continue;
  console.error(`${file}: expected ${expected}, got ${actual}`);
  process.exitCode = 1;
}
