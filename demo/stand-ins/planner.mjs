// Its plan has a hole, as real ones do: no story connects split() to the command.
import { say, writeForm } from "./shared.mjs";

await say("Reading the project, and writing a plan.");
writeForm({
  title: "Tips and shares",
  questions: [{ text: "Is the tip a percentage or an amount?", suggested: "A percentage" }],
  requirements: [
    "--tip 15 adds 15% to the bill",
    "--people 3 prints three shares that add up",
    "Thousands are shown with a comma",
  ],
  nonGoals: [],
  notes: "",
  stories: [
    {
      title: "Add a tip",
      description: "Write withTip(cents, percent), and give the command --tip.",
      acceptanceCriteria: ["A bill of $20 with --tip 15 is $23.00"],
      dependsOn: [],
      covers: [1],
      touches: ["tip.js", "bill.js"],
    },
    {
      title: "Split a bill",
      description: "Write split(cents, people).",
      acceptanceCriteria: ["The shares of split(1000, 3) add up to 1000"],
      dependsOn: [],
      covers: [2],
      touches: ["split.js"],
    },
    {
      title: "Show thousands with a comma",
      description: "Change format(cents).",
      acceptanceCriteria: ["A bill of 1234.56 is shown as $1,234.56"],
      dependsOn: [],
      covers: [3],
      touches: ["format.js"],
    },
  ],
});
