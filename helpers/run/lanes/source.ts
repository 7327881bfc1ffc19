// What a lane's repository is made from: the user's, as it was when the command first needed a lane.

import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { relative, resolve, sep } from "node:path";
import type { Repo, WorkTree } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { commonGitFolder, splitNul } from "../../core/git-output.ts";
import { isInside } from "../../files/is-inside.ts";
import { openRepo } from "../../git/checkout.ts";
import { tryGit, tryGitAsUser } from "../../git/client.ts";
import type { Setting } from "./git-settings.ts";
import { parseSettings, settingNamed, settingsForLane } from "./git-settings.ts";

export interface Source {
  repo: Repo;
  settings: Setting[];
  /** Where the user's hooks are. */
  hooksFolder: string;
  /** Set if that is in the work tree, as husky's is, and so differs from lane to lane. */
  hooksPath?: string;
  lfsStorage: string;
  /** Those that the user has checked out, by path. */
  submodules: Map<string, Source>;
}

export async function submodulePaths(workTree: WorkTree): Promise<string[]> {
  if (!existsSync(at(workTree, ".gitmodules"))) return [];
  const query = ["config", "-z", "--file=.gitmodules", "--get-regexp", "^submodule\\..*\\.path$"];
  const paths = splitNul((await tryGit(workTree, query)).out).map((entry) => entry.slice(entry.indexOf("\n") + 1));
  return paths.filter((path) => isInside(workTree.root, at(workTree, path)));
}

export async function readSource(repo: Repo): Promise<Source> {
  // Settings that come by the environment reach a lane in the same way.
  const { GIT_CONFIG_PARAMETERS, GIT_CONFIG_COUNT, ...env } = repo.env;
  const list = async (variables: NodeJS.ProcessEnv): Promise<Setting[]> =>
    parseSettings((await tryGitAsUser({ root: repo.root, env: variables }, ["config", "-z", "--list"])).out);
  const [effective, inherited] = await Promise.all([list(env), list({ ...env, GIT_DIR: devNull })]);

  const chosen = settingNamed(effective, "core.hookspath")?.replace(/^~(?=\/)/, env.HOME ?? "~");
  const hooksFolder = chosen ? at(repo, chosen) : `${commonGitFolder(repo)}/hooks`;
  const way = relative(repo.root, hooksFolder);
  const isInWorkTree = chosen && isInside(repo.root, hooksFolder) && way.split(sep)[0] !== ".git";
  const hooksPath = isInWorkTree ? way : undefined;

  const settings = settingsForLane(effective, inherited, repo.root).filter(([key]) => key !== "core.hookspath");
  // pre-commit refuses to install while this is set, so it is set only where it must be.
  if (hooksPath || settingNamed(inherited, "core.hookspath"))
    settings.push(["core.hookspath", hooksPath ?? ".git/hooks"]);

  const submodules = new Map<string, Source>();
  for (const path of await submodulePaths(repo)) {
    if (existsSync(at(repo, `${path}/.git`)))
      submodules.set(path, await readSource(await openRepo(at(repo, path), repo.env)));
  }
  const lfsStorage = resolve(commonGitFolder(repo), settingNamed(effective, "lfs.storage") ?? "lfs");
  return { repo, settings, hooksFolder, hooksPath, lfsStorage, submodules };
}
