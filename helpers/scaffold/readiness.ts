// What on this machine, or in this repo, would get in a loop's way. Each finding is a warning with its remedy.

import type { ChosenAgent } from "../agents/chosen.ts";
import { NEXT_FEATURE } from "../history/other-branch.ts";
import type { Runtime } from "../runtimes/index.ts";
import { canStart, versionOf } from "../runtimes/programs.ts";
import type { GitFacts } from "./git-facts.ts";
import { clashingBranch } from "./naming.ts";

const OLDEST_GIT = "2.25.1";

export function missingAgent(root: string, { runner, install }: ChosenAgent): string[] {
  if (canStart(runner.command, root)) return [];
  const how = install ? `: ${install}` : ", or give its full path.";
  return [`${runner.command} is not on PATH. Install it before you start the loop${how}`];
}

export function missingRequirements(root: string, { requires }: Runtime): string[] {
  return requires
    .filter(({ program }) => !canStart(program, root))
    .map(({ program, install }) => `${program} is not on PATH. Install it before you start the loop: ${install}`);
}

export function runtimeWarnings(root: string, runtime: Runtime): string[] {
  const needsBash = runtime.name === "sh" && process.platform === "win32";
  return [
    ...(needsBash ? ["On Windows the sh driver needs Git Bash or WSL. The ts, js and py drivers do not."] : []),
    ...missingRequirements(root, runtime),
    ...runtime.requires.flatMap(({ program, oldest, install }) => (oldest ? tooOld(program, oldest, install) : [])),
  ];
}

export function gitWarnings(git: GitFacts, branch: string): string[] {
  return [...gitObstacles(git, branch), ...wrongBranchWarnings(git, branch)];
}

/** What would keep any loop from starting. */
export function gitObstacles(git: GitFacts, branch: string): string[] {
  const clash = clashingBranch(branch, git.localBranches);
  return [
    ...tooOld("git", OLDEST_GIT, "see https://git-scm.com"),
    ...git.ignoredFiles.map(
      (path) => `git ignores ${path}, and the loop needs it tracked. \`git check-ignore -v ${path}\` names the rule.`,
    ),
    ...(clash ? [`git cannot create the branch ${branch} while ${clash} exists. Choose another name.`] : []),
  ];
}

function tooOld(program: string, oldest: string, install: string): string[] {
  const version = versionOf(program);
  if (!version || version.localeCompare(oldest, "en", { numeric: true }) >= 0) return [];
  return [`${program} is version ${version}, and the loop needs ${oldest} or later. Upgrade it first: ${install}`];
}

/** A driver will not switch to a branch that lacks the changes made to its files here. */
export function wrongBranchWarnings(git: GitFacts, branch: string): string[] {
  if (branch === git.currentBranch) return [];
  // The backlog tells of a merge where the history cannot: after a squash, or once the branch is deleted.
  if (branch === git.mergedBranch) return [`Every story of ${branch} has passed, and is merged here. ${NEXT_FEATURE}`];
  const cause = `The branch ${branch} exists and is not checked out, so the loop will not start until it has these changes.`;
  const remedy = "Switch to it first, or name a new one with --branch in a scaffold or a rebuild.";
  return git.localBranches.includes(branch) ? [`${cause} ${remedy}`] : [];
}
