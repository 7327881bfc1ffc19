import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export async function say(text) {
  console.log(`[scripted stand-in] ${text}`);
  // Long enough to be read.
  await sleep(1000);
}

export const readForm = () => JSON.parse(readFileSync(process.env.RALPH_VERDICT, "utf8"));
export const writeForm = (form) => writeFileSync(process.env.RALPH_VERDICT, JSON.stringify(form));

/** Runs the bill command as its user would, and gives an answer for a form. */
export function tryBill(args, expected) {
  const { stdout, stderr } = spawnSync(process.execPath, ["bill.js", ...args.split(" ")], { encoding: "utf8" });
  const printed = stdout.trim() || /Unknown option '.*?'/.exec(stderr)?.[0];
  return { met: printed === expected, evidence: `node bill.js ${args} printed: ${printed}` };
}

export const tryTip = () => tryBill("20 --tip 15", "$23.00");
export const tryThousands = () => tryBill("1234.56", "$1,234.56");
export const tryPeople = () => tryBill("10 --people 3", "$3.33 $3.33 $3.34");
