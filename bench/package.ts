// The generators, the importer and `status`, each as a whole process.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Comparison, milliseconds } from "./comparison.ts";
import { loopRepo, newRepo, PROJECT, run, SCRATCH, stories, write } from "./workspace.ts";

const NODE = process.execPath;
const BIN = join(PROJECT, "cli/plop-ralph.mjs");
const STORY = ["--yes", "--story", "Add an item", "--criterion", "The item is listed"];
const ANSWERS = ["--description", "A list", "--agent", "claude", "--runtime", "js", "--check", "npm test"];

write(SCRATCH, "plopfile.mjs", 'export default (plop) => plop.setGenerator("empty", { prompts: [], actions: [] });');
write(
  SCRATCH,
  "peak.cjs",
  'process.on("exit", () => require("fs").writeFileSync(".git/peak", String(process.resourceUsage().maxRSS)));',
);

function timed(makeRepo: () => string, command: string[]): () => number {
  return () => {
    const root = makeRepo();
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

function longBacklog(journalLines?: number): string {
  const root = loopRepo({ runtime: "js", storyCount: 1000, agent: "", journalLines });
  write(root, ".ralph/package.json", '{ "type": "commonjs" }\n');
  return root;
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

function statusTime(journalLines: number): () => number {
  return timed(() => longBacklog(journalLines), [NODE, BIN, "status"]);
}

const emptyGenerator = timed(newRepo, plop(SCRATCH, "empty"));
const bareNode = timed(() => SCRATCH, [NODE, "-e", "0"]);

export const PACKAGE_COMPARISONS: Comparison[] = [
  ...Object.entries({
    "A scaffold with no questions": timed(newRepo, plop(PROJECT, "ralph", ...STORY, ...ANSWERS)),
    "An amend of 1,000 stories": timed(longBacklog, plop(PROJECT, "ralph-amend", ...STORY)),
  }).map(([what, measure]) => ({
    what: `${what}, against an empty Plop generator`,
    unit: "ms",
    measure,
    baseline: emptyGenerator,
    target: { times: 2 },
    rounds: 21,
  })),
  ...Object.keys(BACKLOGS).flatMap((format) =>
    (["ms", "MB"] as const).map((unit) => ({
      what: `Import of 10,000 stories from .${format}, ${unit === "ms" ? "time" : "peak memory"}, against 1,000`,
      unit,
      measure: importing(format, 10_000, unit),
      baseline: importing(format, 1000, unit),
      target: { times: 12 },
      rounds: 3,
    })),
  ),
  ...Object.entries({
    "`status` at 1,000 stories": statusTime(0),
    "`status` with 10,000 journal lines too": statusTime(10_000),
  }).map(([what, measure]) => ({
    what: `${what}, against \`node -e 0\``,
    unit: "ms",
    measure,
    baseline: bareNode,
    rounds: 21,
  })),
];
