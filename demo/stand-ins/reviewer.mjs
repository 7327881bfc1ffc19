// It tries the story on the code, accepts no finding about the tests, and fills in the real form.
import { pathToFileURL } from "node:url";
import { readForm, say, tryPeople, tryThousands, tryTip, writeForm } from "./shared.mjs";

async function trySplit() {
  const { split } = await import(pathToFileURL("split.js"));
  const shares = split(1000, 3);
  return {
    met: shares.reduce((sum, share) => sum + share) === 1000,
    evidence: `split(1000, 3) gave ${shares.join(", ")}`,
  };
}

const TRIALS = { "US-001": tryTip, "US-002": trySplit, "US-003": tryThousands, "US-004": tryPeople };
const id = process.env.RALPH_STORY_ID;

await say("Trying each criterion.");
const form = readForm();
const answer = await TRIALS[id]();
for (const criterion of form.criteria) Object.assign(criterion, answer);
for (const finding of form.findings) Object.assign(finding, { justified: false, evidence: "Assert on the result." });
if (id === "US-003") form.concerns.push({ text: "format() shows a refund as $-5.00." });
writeForm(form);
