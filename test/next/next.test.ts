// @module-tag slow
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { systemError, watchFileOperations } from "../support/file-faults.ts";
import { sampled } from "../support/sample.ts";
import { createHostedProject, finishedFeature, planWith, STORY } from "./support.ts";

const COMMANDS = {
  next: ["next", "Labels", ...STORY, "--yes"],
  plan: ["plan", "--from", "../labels.md", "--yes"],
};
const PLACES = {
  "the old branch": [],
  "a main that was not pulled": ["switch -q main"],
  "the pulled main": ["switch -q main", "pull -q origin main"],
};
const AFTER_MERGES = Object.keys(COMMANDS).flatMap((command) =>
  Object.keys(PLACES).flatMap((place) =>
    sampled(command + place, ["squash", "rebase", "merge"]).map((how) => ({ command, place, how })),
  ),
);
const archived = (project, name) =>
  project.read(Object.keys(project.tree()).findLast((path) => path.includes("/archive/") && path.endsWith(name)));

test.for(AFTER_MERGES)("after a $how, $command on $place sets out from the merge", async (row, context) => {
  const project = await finishedFeature(context);
  const oldTip = project.git("rev-parse", "HEAD");
  const merged = project.mergePullRequest("ralph/x", row.how);
  for (const line of PLACES[row.place]) project.git(...line.split(" "));
  project.write("mine.txt", "Not committed");

  expect(await project.succeed(...COMMANDS[row.command])).not.toMatch(/Warning: .*merged/);
  expect(project.git("rev-parse", "HEAD", "ralph/x")).toBe(`${merged}\n${oldTip}`);
  expect(project.git("branch", "--show-current")).toBe(row.place === "the pulled main" ? "main" : "ralph/labels");
  expect(project.git("status", "--porcelain")).toBe(" M prd.json\n?? mine.txt");
  expect([project.prd().branchName, project.prd().baseBranch]).toEqual(["ralph/labels", undefined]);
});

test("a merge is found under a later feature's, with a story skipped, and with the remote out of reach", async (context) => {
  const project = createHostedProject(context);
  await project.scaffold("--branch", "ralph/x", "--story", "Two", "--story", "Three", "--depends-on", "2");
  project.build("passed", "blocked", "todo");
  project.mergePullRequest("ralph/x");
  project.write("../hosted/prd.json", project.read("prd.json").replace("ralph/x", "ralph/later"));
  project.hosted("commit", "-qam", "A later feature");
  project.git("fetch", "-q");
  project.git("remote", "set-url", "origin", project.path("../gone"));

  expect(await project.succeed(...COMMANDS.plan)).toMatch(/could not be fetched.*Not passed.*US-002 and US-003/s);
  expect(project.git("rev-parse", "HEAD")).toBe(project.hosted("rev-parse", "main"));
});

test("a story that passed after the merge keeps the feature open", async (context) => {
  const project = await finishedFeature(context);
  project.mergePullRequest("ralph/x");
  await project.amend([...STORY, "--yes"]);
  project.build();
  expect(await project.succeed(...COMMANDS.plan, "--dry-run")).toContain("ralph/x is not merged, so this plan adds");

  expect(await project.succeed(...COMMANDS.plan, "--next")).toContain("the new branch sets out from it");
  expect(project.prd()).toMatchObject({ branchName: "ralph/labels", baseBranch: "ralph/x" });
  expect(project.git("branch", "--show-current")).toBe("ralph/x");
});

test("somebody else's merged feature does not end the one on another branch here", async (context) => {
  const project = await finishedFeature(context);
  project.write("../hosted/prd.json", project.read("prd.json").replace("ralph/x", "ralph/theirs"));
  project.hosted("add", "prd.json");
  project.hosted("commit", "-qm", "Their feature");
  project.git("switch", "-q", "main");
  expect(await project.succeed(...COMMANDS.plan)).toContain("Committed to ralph/x");
});

test("a dry run, an edit in the way and a failed write leave the checkout where it was", async (context) => {
  const project = await finishedFeature(context);
  project.write("../hosted/docs.txt", "Theirs");
  project.hosted("add", "docs.txt");
  project.mergePullRequest("ralph/x");
  expect(await project.succeed(...COMMANDS.next, "--dry-run")).toContain("merged into origin/main");
  expect((await project.ralph(["--next", ...STORY, "--dry-run"])).stderr).toContain("git switch --detach origin/main");

  project.write("docs.txt", "Mine");
  await project.refuses(() => project.cli(...COMMANDS.next), "overwrite your uncommitted changes to docs.txt");
  project.remove("docs.txt");
  watchFileOperations((name, args) => {
    if (name === "renameSync" && args[1] === project.path("prd.json")) throw systemError("EIO");
  });
  await project.refuses(() => project.cli(...COMMANDS.next), "Nothing was changed.");
  expect(project.git("branch")).toBe("  main\n* ralph/x");
});

test("baseBranch names only a branch with commits of its own, and each feature gets its own", async (context) => {
  const project = createHostedProject(context);
  const baseOfDraft = async (...args) =>
    /"baseBranch": "(.*)"/.exec((await project.scaffold(...args, "--dry-run")).stdout)?.[1];
  project.commitAll("Not pushed yet");
  project.git("fetch", "-q");
  expect(await baseOfDraft()).toBeUndefined();
  project.git("switch", "-qc", "release");
  expect(await baseOfDraft()).toBeUndefined();
  project.commitAll("Only in the release");
  expect([await baseOfDraft(), await baseOfDraft("--branch", "release")]).toEqual(["release", undefined]);

  await project.succeed(...COMMANDS.plan, "--branch", "ralph/x");
  await project.ralph(["--rebuild-meta", "--yes"]);
  project.build();
  expect(project.prd().baseBranch).toBe("release");
  project.git("branch", "--force", "release", "ralph/x");
  expect(await project.succeed(...COMMANDS.next)).toContain("merged into release");
  expect(project.prd().baseBranch).toBe("release");

  project.build();
  project.mergePullRequest("ralph/labels");
  await project.succeed(...COMMANDS.next);
  expect(project.prd()).not.toHaveProperty("baseBranch");
});

test("the old plan's text and the notes on its stories are archived, and rules and lessons stay", async (context) => {
  const project = createHostedProject(context);
  project.write("../ports.md", planWith("Ports", "Nothing may change."));
  project.write("../paths.md", planWith("Paths", "Results may change."));
  await project.scaffold("--from", "../ports.md");
  const rules = `Use tabs.\n${project.read(".ralph/rules.md")}Write in English.\n`;
  const progress = "## Codebase Patterns\n- A lesson\n\n## US-001\nAdded ports.\n";
  project.write(".ralph/rules.md", rules);
  project.write(".ralph/progress.txt", progress);

  await project.succeed("next", "--from", "../paths.md", "--yes");
  expect([archived(project, "rules.md"), archived(project, "progress.txt")]).toEqual([rules, progress]);
  const brief = await project.succeed("show", "1");
  expect(brief).toMatch(/A lesson.*Results may change.*Use tabs.\nWrite in English/s);
  expect(brief).not.toMatch(/Nothing may change|Added ports/);

  await project.succeed(...COMMANDS.next);
  expect(project.read(".ralph/rules.md")).toBe("Use tabs.\nWrite in English.\n");
});

test("an overwrite drops the old plan too, but never from a file that rules.md links to", async (context) => {
  const project = createHostedProject(context);
  project.write("../ports.md", planWith("Ports", "Nothing may change."));
  await project.scaffold("--from", "../ports.md");
  const rules = project.read(".ralph/rules.md");
  await project.scaffold("--force");
  expect([project.exists(".ralph/rules.md"), archived(project, "rules.md")]).toEqual([false, rules]);

  project.write("AGENTS.md", rules);
  symlinkSync("../AGENTS.md", project.path(".ralph/rules.md"));
  await project.succeed(...COMMANDS.next);
  expect(project.read(".ralph/rules.md")).toBe(rules);
});

test("a worktree gets a feature of its own while the backlog that it has is built in another", async (context) => {
  const project = createHostedProject(context);
  await project.scaffold("--branch", "ralph/x");
  project.commitAll("Scaffold");
  project.build("todo");
  project.git("worktree", "add", "-q", "--detach", "../other", "main");
  expect(await project.succeed(...COMMANDS.plan, "--dest", "../other")).toContain("goes on in another worktree");
  expect([project.readJson("../other/prd.json").branchName, project.prd().userStories.length]).toEqual([
    "ralph/labels",
    1,
  ]);
});
