// The loop's own commits. They are made with plumbing, so no hook or signing key can hold them up.

import fs from "node:fs";
import type { Context, Identity, Repo, WorkTree } from "../../../../helpers/core/context.ts";
import { useStandInIdentity } from "../../../../helpers/core/context.ts";
import { remove } from "../../../../helpers/core/files.ts";
import type { Change, Tree } from "../../../../helpers/core/git-output.ts";
import { DIFF_TREE, inGitFolder, joinNul, parseChanges } from "../../../../helpers/core/git-output.ts";
import { kindOf, only, WORK_PATHS } from "../../../../helpers/core/paths.ts";
import { emptyTree, git, gitBytes, tryGit } from "./git.ts";

/** Who commits. Where git knows nobody, this puts a name into the context's environment. */
export function ensureIdentity(context: Pick<Context, "root" | "env" | "terminal">): Identity {
  const author = tryGit(context, ["var", "GIT_AUTHOR_IDENT"]);
  const committer = tryGit(context, ["var", "GIT_COMMITTER_IDENT"]);
  if (author.ok && committer.ok) {
    return { name: committer.out.replace(/ <.*/, ""), email: author.out.replace(/.*<|>.*/g, "") };
  }
  return useStandInIdentity(context);
}

/** The same repo with an empty index of the loop's own, for making trees without touching the user's. */
export function withScratchIndex(repo: Repo): Repo {
  const index = `${repo.stateFolder}/index`;
  for (const file of [index, `${index}.lock`]) remove(file);
  return { root: repo.root, stateFolder: repo.stateFolder, env: { ...repo.env, GIT_INDEX_FILE: index } };
}

export function unstage(repo: WorkTree, files: string[]): void {
  if (files.length) git(repo, ["update-index", "--force-remove", "-z", "--stdin"], joinNul(files));
}

/** Stages files as they are on disk. A runtime file is taken out of the index instead. */
export function stage(repo: WorkTree, files: string[]): void {
  const tracked = files.filter((file) => kindOf(file) !== "runtime");
  if (tracked.length) git(repo, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], joinNul(tracked));
  unstage(repo, only("runtime", files));
}

/** Stages all the work that git can take. What it cannot, such as an unreadable file, stays uncommitted. */
export function stageWork(repo: WorkTree): void {
  tryGit(repo, ["add", "--all", "--ignore-errors", "--", ...WORK_PATHS]);
}

/** Stages those of the changes between two trees that `isWanted` picks. */
export function stageChanges(
  repo: WorkTree,
  older: string,
  newer: string,
  isWanted: (change: Change) => boolean,
): void {
  // Read as latin1, a name keeps its bytes.
  const entries = parseChanges(gitBytes(repo, [...DIFF_TREE, older, newer]).toString("latin1"))
    .filter((change) => isWanted({ ...change, file: Buffer.from(change.file, "latin1").toString() }))
    .map(({ mode, hash, file }) => `${mode} ${hash}\t${file}`);
  if (entries.length) git(repo, ["update-index", "-z", "--index-info"], Buffer.from(joinNul(entries), "latin1"));
}

/** Makes a few files, on disk and in the index, what they are in `commit`. */
export function restoreFrom(repo: WorkTree, commit: string, files: string[]): void {
  const restore = ["restore", `--source=${commit}`, "-SW", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (files.length) git(repo, restore, joinNul(files.map((file) => `:(literal)${file}`)));
}

/** The tree of `head` with these files as they are on disk. */
export function treeWith(repo: Repo, head: string, files: string[]): string {
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", head || "--empty"]);
  stage(scratch, files);
  return git(scratch, ["write-tree"]);
}

/** The tree of the index, with all work as it is on disk. */
export function treeWithWork(repo: Repo): string {
  const [index, scratch] = [inGitFolder(repo, "index"), withScratchIndex(repo)];
  if (fs.existsSync(index)) {
    // The index's own time tells git which files may have changed since it looked.
    const { atime, mtime } = fs.statSync(index);
    fs.copyFileSync(index, `${repo.stateFolder}/index`);
    fs.utimesSync(`${repo.stateFolder}/index`, atime, mtime);
  }
  stageWork(scratch);
  return git(scratch, ["write-tree"]);
}

/** Tells one state of uncommitted work from another. It is empty for a clean tree. */
export function hashWork(repo: Repo, { head, work }: Tree): string {
  if (!work.length) return "";
  const trees = [head || emptyTree(repo), treeWithWork(repo)];
  const changes = gitBytes(repo, [...DIFF_TREE, ...trees, "--", ...WORK_PATHS]);
  const folders = Buffer.from(joinNul(work.filter((file) => file.endsWith("/"))));
  return git(repo, ["hash-object", "--stdin"], Buffer.concat([changes, folders]));
}

/** Makes a commit on top of `parent`, on no branch. With nothing to commit, gives `parent`. */
export function makeCommit(repo: WorkTree, parent: string, tree: string, subject: string): string {
  if (parent && tree === git(repo, ["rev-parse", `${parent}^{tree}`])) return parent;
  return git(repo, ["commit-tree", tree, ...(parent ? ["-p", parent] : [])], `chore(ralph): ${subject}\n`);
}

export function moveHead(repo: WorkTree, from: string, to: string, subject: string): void {
  if (from !== to) git(repo, ["update-ref", "-m", `chore(ralph): ${subject}`, "HEAD", to, from]);
}

/** Commits these files alone, whatever else is staged, and gives the new HEAD. */
export function commitFiles(repo: Repo, head: string, files: string[], subject: string): string {
  if (!files.length) return head;
  stage(repo, files);
  const commit = makeCommit(repo, head, treeWith(repo, head, files), subject);
  moveHead(repo, head, commit, subject);
  return commit;
}

export function signsCommits(context: Context): boolean {
  return tryGit(context, ["config", "--type=bool", "commit.gpgSign"]).out === "true";
}
