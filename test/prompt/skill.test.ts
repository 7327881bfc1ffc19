// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { installBin, mustGenerate, NEW_PROJECT } from "./generate.ts";
import { blocksOf, blockWith } from "./pages.ts";

const SKILL = "skills/ralph/SKILL.md";
const text = readFileSync(join(PROJECT_ROOT, SKILL), "utf8");

test("the front matter is in the Agent Skills format", () => {
  const { name, description } = load(/^---\n(.*?)\n---\n/s.exec(text)[1]);
  expect(name).toBe("ralph");
  expect(description).toMatch(/^.{1,1024}$/);
});

test.skipIf(process.platform === "win32")("every command runs, and leaves a loop that starts", async (context) => {
  const repo = createSandbox(context);
  installBin(repo);
  repo.addProgram("claude", "echo the agent started");
  repo.addProgram("npm", "exit 0");
  const example = blockWith(SKILL, "plop-ralph plan -->");
  repo.write("tasks/due-dates.md", example);
  repo.write("tasks/labels.md", example.replace("a due date on", "a label on").replace("overdue", "labelled"));

  for (const { code: commands } of blocksOf(SKILL).filter(({ language }) => language === "sh")) {
    const { code, output } = await repo.run("sh", ["-ec", commands]);
    expect(code, output).toBe(0);
    expect(output).not.toMatch(/^Warning: (?!Not passed, and archived).*US-\d/m);
  }

  expect(repo.readJson("prd.json").userStories).toMatchObject([
    { title: "Store a due date on a task", acceptanceCriteria: { length: 2 } },
    { title: "List overdue tasks", dependsOn: ["US-001"] },
    { title: "Store a label on a task", id: "US-003" },
    { title: "List labelled tasks", dependsOn: ["US-003"] },
  ]);
  expect(repo.readJson("prd.json").feature.requirements).toHaveLength(4);
  expect((await repo.run("node", [".ralph/ralph.js", "1"])).output).toContain("the agent started");
});

test("the optional flags that it names are accepted", async (context) => {
  const flags = [...text.matchAll(/`(--[^`]+)`/g)].map((match) => match[1]).filter((flag) => !flag.includes("--due"));
  expect(flags).toContain("--method tdd");
  const repo = createSandbox(context);
  for (const flag of flags) {
    const words = flag.replace(/ N$/, " 20").replace(/^--check$/, "--check make");
    await mustGenerate(repo, ...NEW_PROJECT, ...words.split(" "), "--dry-run");
  }
});
