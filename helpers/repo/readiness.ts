// What on this machine, or in this repo, would get in a loop's way. Each finding is a warning with its remedy.
import type { ChosenAgent } from "../chosen-agent.ts";
import { PRD_FILE } from "../prd/read.ts";
import type { Runtime } from "../runtimes.ts";
import { ignoredPaths, localBranches } from "./git.ts";
import { PROMPT_FILE } from "./layout.ts";
import { clashingBranch } from "./naming.ts";
import { wrongBranchWarnings } from "./other-branch.ts";
import { canStart, versionOf } from "./programs.ts";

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

export function gitWarnings(root: string, branch: string): string[] {
  return [...gitObstacles(root, branch), ...wrongBranchWarnings(root, branch)];
}

/** What would keep any loop from starting. */
export function gitObstacles(root: string, branch: string): string[] {
  const clash = clashingBranch(branch, localBranches(root));
  return [
    ...tooOld("git", OLDEST_GIT, "see https://git-scm.com"),
    ...ignoredPaths(root, [PRD_FILE, PROMPT_FILE]).map(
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
