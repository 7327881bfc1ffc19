// The scaffolder and the importer, each as a whole process.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, milliseconds } from "./comparison.ts";
import { BIN, newRepo, PROJECT, run, SCRATCH, stories, write } from "./workspace.ts";

const NODE = process.execPath;
const STORY = ["--yes", "--story", "Add an item", "--criterion", "The item is listed"];
const ANSWERS = ["--description", "A list", "--agent", "claude", "--runtime", "js", "--check", "npm test"];

write(SCRATCH, "plopfile.mjs", 'export default (plop) => plop.setGenerator("empty", { prompts: [], actions: [] });');
write(
  SCRATCH,
  "peak.cjs",
  'process.on("exit", () => require("fs").writeFileSync(".git/peak", String(process.resourceUsage().maxRSS)));',
);

function timed(command: string[]): () => number {
  return () => {
    const root = newRepo();
    return milliseconds(() => run(root, command));
  };
}

function plop(plopfileFolder: string, ...args: string[]): string[] {
  return [
    NODE,
    join(PROJECT, "node_modules/plop/bin/plop.js"),
    "--plopfile",
    join(plopfileFolder, "plopfile.mjs"),
    ...args,
  ];
}

const BACKLOGS: Record<string, (count: number) => string> = {
  json: (count) => JSON.stringify({ userStories: stories(count) }, null, 2),
  md: (count) =>
    stories(count)
      .map(({ id, title, description, acceptanceCriteria }) => {
        const criteria = acceptanceCriteria.map((criterion) => `- [ ] ${criterion}\n`).join("");
        return `### ${id}: ${title}\n\n${description}\n\n**Acceptance criteria:**\n\n${criteria}`;
      })
      .join("\n"),
  csv: (count) =>
    ["Id,Title,Description", ...stories(count).map((s) => `${s.id},${s.title},"${s.description}"`)].join("\n"),
};

function importing(format: string, count: number, unit: "ms" | "MB"): () => number {
  return () => {
    const root = newRepo();
    write(root, `plan.${format}`, BACKLOGS[format]?.(count) ?? "");
    const command = [
      NODE,
      "--require",
      join(SCRATCH, "peak.cjs"),
      BIN,
      "--yes",
      "--from",
      `plan.${format}`,
      ...ANSWERS,
    ];
    const time = milliseconds(() => run(root, command));
    const imported = JSON.parse(readFileSync(join(root, "prd.json"), "utf8")).userStories.length;
    if (imported !== count) throw new Error(`${imported} of ${count} stories were imported.`);
    return unit === "ms" ? time : Number(readFileSync(join(root, ".git/peak"), "utf8")) / 1024;
  };
}

export const PACKAGE_COMPARISONS: Comparison[] = [
  {
    what: "A scaffold with no questions, against an empty Plop generator",
    unit: "ms",
    measure: timed(plop(PROJECT, "ralph", ...STORY, ...ANSWERS)),
    baseline: timed(plop(SCRATCH, "empty")),
    rounds: 21,
  },
  ...Object.keys(BACKLOGS).flatMap((format) =>
    (["ms", "MB"] as const).map((unit) => ({
      what: `Import of 10,000 stories from .${format}, ${unit === "ms" ? "time" : "peak memory"}, against 1,000`,
      unit,
      measure: importing(format, 10_000, unit),
      baseline: importing(format, 1000, unit),
      rounds: 3,
    })),
  ),
];
