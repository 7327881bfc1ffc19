// @module-tag slow
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { watchFileOperations } from "../support/file-faults.ts";
import { AMEND, BIN, createProject } from "../support/project.ts";

const SIGNAL_AT = fileURLToPath(new URL("signal-at.cjs", import.meta.url));
const OTHER = ["--yes", "--story", "Other", "--criterion", "Theirs"];
const titlesOf = (project) => project.prd().userStories.map(({ title }) => title);
const amendUntil = (project, moment) =>
  project.run("node", ["--require", SIGNAL_AT, BIN, "amend", ...AMEND], { env: { SIGNAL_AT: moment } });

async function scaffolded(context) {
  const project = createProject(context);
  await project.scaffold();
  project.commitAll("Scaffold");
  return project;
}

test.skipIf(process.platform === "win32")(
  "killed at any point, it leaves the old file or the new, and the next run works",
  async (context) => {
    const project = await scaffolded(context);
    const [before, old] = [project.tree(), project.read("prd.json")];
    await project.amend(AMEND);
    const fresh = project.read("prd.json");
    const outcomes = [];
    for (let operation = 1; ; operation++) {
      project.write("prd.json", old);
      const { signal, code } = await amendUntil(project, `SIGKILL ${operation}`);
      if (code === 0) break;
      expect(signal).toBe("SIGKILL");
      outcomes.push([old, fresh].indexOf(project.read("prd.json")));
      expect(project.git("status", "--porcelain")).toMatch(/^( M prd.json)?$/);
      expect((await project.amend(OTHER)).code).toBe(0);
      expect(Object.keys(project.tree())).toEqual(Object.keys(before));
    }
    expect(outcomes.join("")).toMatch(/^0{8,}1+$/);
  },
);

test.skipIf(process.platform === "win32")("Ctrl-C in the middle of the write lets it finish", async (context) => {
  const project = await scaffolded(context);
  await amendUntil(project, "SIGINT renameSync");
  expect(titlesOf(project)).toEqual(["Add a task", "Delete a task"]);
  expect(fs.readdirSync(project.root).sort()).toEqual([".git", ".gitignore", ".ralph", "prd.json"]);
});

test("an amend that lands while the user is typing is kept, and so is what they typed", async (context) => {
  const project = await scaffolded(context);
  const approve = async () => {
    await project.amend(OTHER);
    return "y";
  };
  const { code, stderr } = await project.amend(AMEND.slice(1), [
    [/Continue/, "y"],
    [/Append/, approve],
  ]);
  expect(code).toBe(1);
  expect(stderr).toContain("prd.json changed after this run read it");
  expect(stderr).toContain("plop-ralph amend --story 'Delete a task' --criterion 'It is gone' --yes");
  expect(titlesOf(project)).toEqual(["Add a task", "Other"]);
});

test.for(["mkdirSync", "readdirSync", "renameSync", "last"])(
  "of two amends that overlap at %s, each either lands or says that it did not",
  async (moment, context) => {
    const project = await scaffolded(context);
    let other: ReturnType<typeof spawnSync>;
    let hasRenamed = false;
    watchFileOperations((name) => {
      const isNow = moment === "last" ? hasRenamed : name === moment;
      if (isNow)
        other ??= spawnSync(process.execPath, [BIN, "amend", ...OTHER], { env: project.env, encoding: "utf8" });
      hasRenamed ||= name === "renameSync";
    });
    const ours = await project.amend(AMEND);
    const [winner, loser] = ours.code === 0 ? ["Delete a task", other] : ["Other", ours];
    expect([ours.code, other.status].sort()).toEqual([0, 1]);
    expect(titlesOf(project)).toEqual(["Add a task", winner]);
    expect(loser.stderr).toContain("This command adds the same stories");
  },
);

test("a lock that appears just before the rename stops it", async (context) => {
  const project = await scaffolded(context);
  watchFileOperations((name) => name === "copyFileSync" && project.lock());
  const { code, stderr } = await project.amend(AMEND);
  expect(code).toBe(1);
  expect(stderr).toMatch(/A ralph driver is running.*--story 'Delete a task'/s);
  expect(project.git("status", "--porcelain")).toBe("");
});
