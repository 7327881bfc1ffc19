// A story's work between attempts: one commit on top of a tip that the branch once had, with no change to a control file.
import { writeFileSync } from "node:fs";
import { makeCommit, stageChanges, withScratchIndex } from "#core/commits.ts";
import type { Repo } from "#core/context.ts";
import { type Change, git, splitNul, tryGit } from "#core/git.ts";
import { kindOf } from "#core/paths.ts";
import { refuse } from "#core/refusal.ts";
import { MEMORY_FILES } from "#core/work.ts";
import type { Lane } from "./lanes/index.ts";
import { checkOut } from "./lanes/setup.ts";

export interface Work {
  base: string;
  /** What the agent committed, with its message and author. It is `base` if that was nothing. */
  commit: string;
  /** What it left uncommitted, on top of `commit`. */
  draft?: string;
  /** Those of `commit`, where they are known without asking git. */
  authorship?: Authorship;
}

/** The words and the author of a commit, to give to another. */
export interface Authorship {
  message: string;
  env: NodeJS.ProcessEnv;
}

export function authorshipOf(repo: Repo, commit: string): Authorship {
  const fields = git(repo, ["log", "-1", "--no-show-signature", "--format=%an%x00%ae%x00%aI%x00%B", commit, "--"]);
  const [name, email, date, message = ""] = fields.split("\0");
  return { message, env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date } };
}

export function authorshipOfWork(repo: Repo, { commit, authorship }: Work): Authorship {
  return authorship ?? authorshipOf(repo, commit);
}

export function commitAs(repo: Repo, parent: string, tree: string, { message, env }: Authorship): string {
  return git({ root: repo.root, env: { ...repo.env, ...env } }, ["commit-tree", tree, "-p", parent], message);
}

/** The tree of `base` with those of these changes that are work. Nothing if none is. */
export function treeOfWork(repo: Repo, base: string, allChanges: Change[]): string | undefined {
  const changes = allChanges.filter(({ file }) => kindOf(file) === "work");
  if (!changes.length) return undefined;
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", base]);
  stageChanges(scratch, changes);
  return git(scratch, ["write-tree"]);
}

/** All of the work as one commit, which `git cherry-pick` can bring back. */
export function squashed(repo: Repo, { base, commit, draft }: Work, id: string): string {
  if (!draft) return commit;
  const tree = git(repo, ["rev-parse", `${draft}^{tree}`]);
  return commit === base
    ? makeCommit(repo, base, tree, `bring back the work of ${id}`)
    : commitAs(repo, base, tree, authorshipOf(repo, commit));
}

/** Applies a commit to the lane's files and index, and gives the files that conflict. */
function pick(lane: Lane, commit: string): string[] {
  // Lines that several agents add to a memory file are all kept.
  const attributes = `${lane.stateFolder}/attributes`;
  writeFileSync(attributes, MEMORY_FILES.map((name) => `${name} merge=union\n`).join(""));
  const settings = ["-c", `core.attributesFile=${attributes}`, "-c", "rerere.enabled=false"];
  const { ok, error } = tryGit(lane, [...settings, "cherry-pick", "--no-commit", commit]);
  if (ok) return [];
  const conflicts = splitNul(git(lane, ["diff", "-z", "--name-only", "--diff-filter=U"]));
  return conflicts.length ? conflicts : refuse(`git cherry-pick failed: ${error}`);
}

/** The committed work as one commit on top of `tip`, or the files in which it conflicts with `tip`. */
export function moveOnto(lane: Lane, work: Work, tip: string): { commit: string } | { conflicts: string[] } {
  if (work.base === tip) return { commit: work.commit };
  if (work.commit === work.base) return { commit: tip };
  checkOut(lane, tip);
  const conflicts = pick(lane, work.commit);
  if (conflicts.length) return { conflicts };
  return { commit: commitAs(lane, tip, git(lane, ["write-tree"]), authorshipOfWork(lane, work)) };
}

/** Leaves a commit's changes in the lane's files, uncommitted, and gives those that hold a conflict. */
export function applyUncommitted(lane: Lane, commit: string): string[] {
  const conflicts = pick(lane, commit);
  git(lane, ["reset", "--quiet"]);
  return conflicts;
}

/** Which of these files still hold git's conflict markers. */
export function withMarkers(repo: Repo, commit: string, files: string[]): string[] {
  if (!files.length) return [];
  const search = ["grep", "-lzE", "^(<<<<<<<|>>>>>>>) ", commit, "--", ...files.map((file) => `:(literal)${file}`)];
  return splitNul(tryGit(repo, search).out).map((entry) => entry.slice(commit.length + 1));
}
