import { expect } from "vitest";
import { formatPlanFile } from "../../helpers/plan/plan-file.ts";
import { PLAN } from "../plan/plans.ts";
import { createProject, runBin } from "../support/project.ts";

export const STORY = ["--story", "Label a task", "--criterion", "It is labelled"];

export function planWith(title, groundRule) {
  return `# ${title}\n\n## Ground rules\n\n${groundRule}\n\n## User stories\n\n### US-001: ${title}\n\nAcceptance criteria:\n\n- ${title} works\n`;
}

/** A project on `main`, with an origin. `../labels.md` is a finished plan, so `plan` needs no agent for it. */
export function createHostedProject(context) {
  const project = createProject(context);
  project.write("app.txt", "one\n");
  project.commitAll("Start");
  project.git("clone", "-q", ".", "../hosted");
  project.git("remote", "add", "origin", project.path("../hosted"));
  const { requirements, stories } = PLAN;
  project.write("../labels.md", formatPlanFile({ title: "Labels", feature: { requirements }, stories, finished: [] }));
  const cli = (...args) => runBin(project, args);
  return Object.assign(project, {
    cli,
    /** git, where pull requests are merged. */
    hosted: (...args) => project.git("-C", "../hosted", ...args),
    async succeed(...args) {
      const result = await cli(...args);
      expect(result.code, result.output).toBe(0);
      return result.output;
    },
    /** Leaves the branch as a run would, with these statuses. */
    build(...statuses) {
      const branch = project.prd().branchName;
      project.git("switch", "-q", "--force-create", branch);
      project.commitAll("chore(ralph): update the backlog");
      project.editPrd((prd) => {
        for (const [index, story] of prd.userStories.entries()) story.status = statuses[index] ?? "passed";
      });
      project.write("app.txt", `${project.read("app.txt")}${branch}\n`);
      project.commitAll("Build it");
      const start = { v: 1, event: "run-start", time: "2031-02-03T04:05:06Z", run: "r", branch };
      project.write(".ralph/runs/.gitignore", "*\n");
      project.write(".ralph/runs/journal.jsonl", `${JSON.stringify(start)}\n`);
    },
    /** Merges on the remote, after a commit of somebody else's. Gives the new tip. */
    mergePullRequest(branch, how = "squash") {
      project.git("push", "-q", "origin", branch);
      project.hosted("commit", "-q", "--allow-empty", "-m", "Somebody else's");
      if (how === "rebase") project.hosted("cherry-pick", `main..${branch}`);
      else project.hosted("merge", "-q", "--no-commit", how === "squash" ? "--squash" : "--no-ff", branch);
      if (how !== "rebase") project.hosted("commit", "-q", "-m", "The pull request");
      return project.hosted("rev-parse", "main");
    },
  });
}

export async function finishedFeature(context, ...flags) {
  const project = createHostedProject(context);
  await project.scaffold("--branch", "ralph/x", ...flags);
  project.build();
  return project;
}
