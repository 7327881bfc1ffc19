// A lane's repository. It borrows the user's objects, and shares nothing else with theirs.

import { cpSync, existsSync, lstatSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { makeFolder, readText, remove } from "../../core/files.ts";
import { commonGitFolder, inGitFolder, splitLines } from "../../core/git-output.ts";
import { isInside } from "../../files/is-inside.ts";
import { removeTree } from "../../files/remove-tree.ts";
import { git, tryGit } from "../../git/client.ts";
import type { Setting } from "./git-settings.ts";
import { formatSettings } from "./git-settings.ts";
import type { Source } from "./source.ts";

export interface PrivateRepo extends Repo {
  source: Source;
}

/** These steer git. Whatever ran in the lane may have changed them, so they are written afresh. */
const RESTORED = ["config", "config.worktree", "commondir", "hooks", "info", "shallow", "git-crypt", "objects/info"];
const OPEN_OPERATIONS = ["rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG", "BISECT_START"];

export function privateRepo(source: Source, root: string, env: NodeJS.ProcessEnv): PrivateRepo {
  return { source, root, env, stateFolder: join(root, ".git", "ralph") };
}

/** The lane's copies of the user's submodules, by path, whether or not they are there yet. */
export function submodulesOf(repo: PrivateRepo): [path: string, submodule: PrivateRepo][] {
  return [...repo.source.submodules].map(([path, source]) => [path, privateRepo(source, at(repo, path), repo.env)]);
}

function makeRealFolder(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  remove(path);
  makeFolder(path);
}

/** What is there already stays. */
function copyInto(from: string, to: string, filter?: (path: string) => boolean): void {
  if (existsSync(from)) cpSync(from, to, { recursive: true, verbatimSymlinks: true, force: false, filter });
}

function copyHooks(from: string, to: string): void {
  const names = existsSync(from) && lstatSync(`${from}/`).isDirectory() ? readdirSync(from) : [];
  for (const name of names.filter((name) => !name.endsWith(".sample"))) {
    if (!lstatSync(join(to, name), { throwIfNoEntry: false }))
      cpSync(join(from, name), join(to, name), { recursive: true, verbatimSymlinks: true });
  }
}

/** The folder from which git takes the lane's hooks. */
export function hooksFolderOf(repo: PrivateRepo): string {
  return at(repo, repo.source.hooksPath ?? (readText(join(repo.stateFolder, "hooks-path")) || ".git/hooks"));
}

/** `git submodule` may have moved a submodule's git folder into that of its parent. */
function takeBackGitFolder(parent: Repo, submodule: Repo): void {
  const link = at(submodule, ".git");
  const target = /^gitdir: (.*)/.exec(readText(link))?.[1];
  const folder = target && resolve(submodule.root, target);
  if (!folder || !existsSync(folder) || !isInside(inGitFolder(parent, "modules"), folder)) return;
  remove(link);
  renameSync(folder, link);
}

/**
 * Makes the repository, or gives it the user's settings and hooks again. Its commits, index and files stay.
 * Call this after anything has run in the lane, since git would run what that left outside any sandbox.
 */
export function restoreRepository(repo: PrivateRepo): void {
  const { source, stateFolder } = repo;
  const [own, theirs] = [dirname(stateFolder), commonGitFolder(source.repo)];
  for (const name of [".", "objects", "refs", "ralph"]) makeRealFolder(join(own, name));
  for (const name of RESTORED) remove(join(own, name));
  for (const name of ["hooks", "info", "objects/info"]) makeFolder(join(own, name));

  const installedPath = readText(join(stateFolder, "hooks-path"));
  const installed: Setting[] = installedPath && !source.hooksPath ? [["core.hookspath", installedPath]] : [];
  writeFileSync(join(own, "config"), formatSettings([...source.settings, ...installed]));
  writeFileSync(join(own, "objects/info/alternates"), `${join(theirs, "objects")}\n`);
  if (!existsSync(join(own, "HEAD"))) writeFileSync(join(own, "HEAD"), "ref: refs/heads/none\n");

  if (!source.hooksPath) copyHooks(source.hooksFolder, join(own, "hooks"));
  copyHooks(join(stateFolder, "hooks"), join(own, "hooks"));
  copyInto(join(theirs, "info/attributes"), join(own, "info/attributes"));
  copyInto(join(theirs, "shallow"), join(own, "shallow"));
  for (const folder of [inGitFolder(source.repo, "."), theirs])
    copyInto(join(folder, "git-crypt"), join(own, "git-crypt"));
  writeExcludes(repo);

  for (const [, submodule] of submodulesOf(repo).filter(([, { root }]) => existsSync(join(root, ".git")))) {
    takeBackGitFolder(repo, submodule);
    restoreRepository(submodule);
  }
}

/** Keeps the hooks that a set-up has installed, since the user's checkout may never have been set up, as on a runner. */
export async function keepInstalledHooks(repo: PrivateRepo): Promise<void> {
  const [kept, config] = [join(repo.stateFolder, "hooks"), inGitFolder(repo, "config")];
  remove(kept);
  makeFolder(kept);
  copyHooks(inGitFolder(repo, "hooks"), kept);
  if (!repo.source.hooksPath && existsSync(repo.source.hooksFolder))
    for (const name of readdirSync(kept)) if (existsSync(join(repo.source.hooksFolder, name))) remove(join(kept, name));
  const { out } = await tryGit(repo.source.repo, ["config", "--file", config, "core.hooksPath"]);
  writeFileSync(join(repo.stateFolder, "hooks-path"), isInside(repo.root, at(repo, out)) ? out : "");
}

function writeExcludes({ source, stateFolder }: PrivateRepo): void {
  const lists = [join(commonGitFolder(source.repo), "info/exclude"), join(stateFolder, "exclude")];
  writeFileSync(join(stateFolder, "../info/exclude"), lists.map(readText).join("\n"));
}

/** A pattern, as in .gitignore, for this one path. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`;
}

/** Has git overlook these paths in this lane, until its next checkout. */
export function overlook(repo: PrivateRepo, paths: string[]): void {
  writeFileSync(join(repo.stateFolder, "exclude"), paths.map((path) => `${patternFor(path)}\n`).join(""), {
    flag: "a",
  });
  writeExcludes(repo);
}

/** Gives the lane the user's branches and tags, and puts its HEAD on `commit`. With no `branch`, that is detached. */
export async function resetRefs(repo: PrivateRepo, commit: string, branch?: string): Promise<void> {
  const format = "--format=%(objectname) %(refname) %(symref)";
  const listing = await git(repo.source.repo, ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]);
  const head = branch && `refs/heads/${branch}`;
  const refs = splitLines(listing).map((line) => line.split(" ") as [id: string, name: string, target: string]);
  const packed = refs.filter(([, name, target]) => !target && name !== head).map(([id, name]) => `${id} ${name}\n`);
  const loose = refs.filter(([, , target]) => target).map(([, name, target]) => [name, `ref: ${target}`]);
  loose.push(
    ...(head
      ? [
          [head, commit],
          ["HEAD", `ref: ${head}`],
        ]
      : [["HEAD", commit]]),
  );

  for (const name of ["refs", "logs", "packed-refs", "HEAD", ...OPEN_OPERATIONS]) remove(inGitFolder(repo, name));
  makeFolder(inGitFolder(repo, "refs"));
  writeFileSync(inGitFolder(repo, "packed-refs"), packed.join(""));
  for (const [name = "", text] of loose) {
    makeFolder(dirname(inGitFolder(repo, name)));
    writeFileSync(inGitFolder(repo, name), `${text}\n`);
  }
}

/** All that was wanted of them has been brought home. A checkout must follow. */
export async function dropOwnObjects(repo: PrivateRepo): Promise<void> {
  const objects = inGitFolder(repo, "objects");
  const folders = readdirSync(objects).map((name) => join(objects, name));
  await Promise.all(
    [...folders.filter((folder) => basename(folder) !== "info"), inGitFolder(repo, "lfs")].map(removeTree),
  );
}
