// Asking git, and the driver's own commits.
import child_process from "node:child_process";
import path from "node:path";
import { refuse } from "./ending.ts";
import { makeFolder, remove } from "./files.ts";
import { kindOf, only, WINDOWS } from "./paths.ts";
import { run } from "./state.ts";

export interface Tree {
  /** Empty when there is no commit yet. */
  head: string;
  branch: string;
  /** Uncommitted changes. */
  control: string[];
  work: string[];
}

const GIT_SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"];

/** A file name need not be UTF-8. The bytes of one that is not travel as lone surrogates, and go back as they came. */
function decodeNames(bytes: Buffer): string {
  const text = bytes.toString();
  if (!text.includes("\ufffd")) return text;
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (high) => {
    const decoded = Buffer.from(high, "latin1").toString();
    return decoded.includes("\ufffd")
      ? high.replace(/./gs, (c) => String.fromCharCode(0xdc00 + c.charCodeAt(0)))
      : decoded;
  });
}

function encodeNames(text: string): Buffer {
  const pieces = text.split(/([\udc80-\udcff])/u);
  return Buffer.concat(pieces.map((piece, index) => Buffer.from(piece, index % 2 ? "latin1" : "utf8")));
}

export function tryGit(args: string[], input = "", env = run.env): { ok: boolean; out: string; error: string } {
  // In its own process group, Ctrl-C cannot stop git halfway.
  const options = { input: encodeNames(input), env, maxBuffer: 2 ** 30, detached: !WINDOWS };
  const { status, stdout, stderr, error } = child_process.spawnSync("git", [...GIT_SETTINGS, ...args], options);
  const out = stdout ? decodeNames(stdout).replace(/\n$/, "") : "";
  return { ok: status === 0, out, error: error?.message ?? stderr.toString().trim() };
}

export function git(args: string[], input = "", env = run.env): string {
  const { ok, out, error } = tryGit(args, input, env);
  return ok ? out : refuse(`git ${args[0]} failed: ${error}`, "Mend that, then run the loop again.");
}

export function splitNul(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

export function joinNul(files: string[]): string {
  return files.map((file) => `${file}\0`).join("");
}

export function locateState(): void {
  const { ok, out, error } = tryGit(["rev-parse", "--show-prefix", "--git-path", "ralph"]);
  const [prefix, folder = ""] = out.split("\n");
  if (!ok) refuse(`This is not a git repository that git can use: ${error}`, "Install git, or run git init.");
  if (prefix) refuse(`.ralph/ is in ${prefix}, not at the top of the repository.`, "Move it and prd.json there.");
  run.stateFolder = path.resolve(folder);
  makeFolder(run.stateFolder);
}

export function readTree(): Tree {
  const flags = ["--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules=untracked", "-z"];
  const entries = splitNul(git(["--no-optional-locks", "status", "--porcelain=v2", ...flags]));
  const header = (name: string): string => entries.find((entry) => entry.startsWith(name))?.slice(name.length) ?? "";
  const changes = entries.filter((entry) => entry[0] !== "#");
  const files = [...new Set(changes.map((entry) => entry.replace(/^(1( \S+){7}|u( \S+){9}|\?) /, "")))];
  const head = header("# branch.oid ").replace("(initial)", "");
  return { head, branch: header("# branch.head "), control: only("control", files), work: only("work", files) };
}

export function changedBetween(older: string, newer: string, ...flags: string[]): string[] {
  return older === newer ? [] : splitNul(git(["diff-tree", "-r", "-z", "--name-only", ...flags, older, newer]));
}

/** The files changed from `older` to `newer`, or nothing at all if `older` is not an ancestor of it. */
export function descent(older: string, newer: string): string[] | undefined {
  if (older === newer) return [];
  // Mostly there is one new commit, and then one call answers both questions.
  const last = tryGit(["diff-tree", "-r", "-z", "--name-only", "--format=%P", newer]).out;
  if (last.startsWith(`${older}\0\n`)) return splitNul(last.slice(older.length + 2));
  return tryGit(["merge-base", "--is-ancestor", older, newer]).ok ? changedBetween(older, newer) : undefined;
}

/** Stages files as they are on disk. A runtime file is taken out of the index instead. */
export function stage(files: string[], env = run.env): void {
  const [untrack, track] = [only("runtime", files), files.filter((file) => kindOf(file) !== "runtime")];
  if (track.length) git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], joinNul(track), env);
  if (untrack.length) git(["update-index", "--force-remove", "-z", "--stdin"], joinNul(untrack), env);
}

/** Makes these files, on disk and in the index, what they are in `commit`. */
export function restoreFrom(commit: string, files: string[]): void {
  const restore = ["restore", `--source=${commit}`, "-SW", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (files.length) git(restore, joinNul(files.map((file) => `:(literal)${file}`)));
}

/** The tree of `head` with these files as they are on disk, made without touching the user's index. */
export function treeWith(head: string, files: string[]): string {
  const env = { ...run.env, GIT_INDEX_FILE: `${run.stateFolder}/index` };
  remove(`${env.GIT_INDEX_FILE}.lock`);
  git(["read-tree", head || "--empty"], "", env);
  stage(files, env);
  return git(["write-tree"], "", env);
}

/** Makes a commit on top of `head`, on no branch. With nothing to commit, gives `head`. */
export function makeCommit(head: string, tree: string, subject: string): string {
  if (head && tree === git(["rev-parse", `${head}^{tree}`])) return head;
  return git(["commit-tree", tree, ...(head ? ["-p", head] : [])], `chore(ralph): ${subject}\n`);
}

/** Commits a tree to the branch, and gives the new HEAD. */
export function commitTree(head: string, tree: string, subject: string): string {
  const commit = makeCommit(head, tree, subject);
  if (commit !== head) git(["update-ref", "-m", `chore(ralph): ${subject}`, "HEAD", commit, head]);
  return commit;
}

/** Commits these files alone, whatever else is staged, and gives the new HEAD. */
export function commitFiles(head: string, files: string[], subject: string): string {
  stage(files);
  return files.length ? commitTree(head, treeWith(head, files), subject) : head;
}

/** Tells one state of uncommitted work from another. It is empty for a clean tree. */
export function hashWork({ head, work }: Tree): string {
  if (!work.length) return "";
  const changes = git(["diff-tree", "-r", "-z", head || emptyTree(), treeWith(head, work)]);
  return git(["hash-object", "--stdin"], changes + joinNul(work.filter((file) => file.endsWith("/"))));
}

/** Where the loop's branch points, whatever HEAD does. Empty if it is gone. */
export function branchTip(): string {
  return tryGit(["rev-parse", "--verify", "--quiet", `refs/heads/${run.branch}`]).out;
}

export function emptyTree(): string {
  return git(["mktree"]);
}
