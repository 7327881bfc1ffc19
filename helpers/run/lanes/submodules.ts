// Submodules in a lane. They are cloned from the user's checkout where it has them, which needs no network.

import { existsSync } from "node:fs";
import { runQuietly } from "../../core/checks.ts";
import { at, type WorkTree } from "../../core/context.ts";
import { splitNul } from "../../core/git-output.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { tryGit } from "../../git/client.ts";
import type { Lane } from "./index.ts";

/** Each submodule's name and path. */
export async function submodulesOf(repo: WorkTree): Promise<[name: string, path: string][]> {
  if (!existsSync(at(repo, ".gitmodules"))) return [];
  const { out: listing } = await tryGit(repo, [
    "config",
    "-z",
    "--file=.gitmodules",
    "--get-regexp",
    "^submodule\\..*\\.path$",
  ]);
  return splitNul(listing).map((entry) => {
    const [, name = "", path = ""] = /^submodule\.(.*)\.path\n(.*)$/s.exec(entry) ?? [];
    return [name, path];
  });
}

/** Gives the command's result if it failed. */
export async function updateSubmodules(lane: Lane): Promise<CheckResult | undefined> {
  const submodules = await submodulesOf(lane);
  if (!submodules.length) return undefined;
  const update = ["submodule", "update", "--init", "--force"];
  const local = submodules.filter(([, path]) => existsSync(at(lane.home, `${path}/.git`)));
  const urls = local.flatMap(([name, path]) => ["-c", `submodule.${name}.url=${at(lane.home, path)}`]);
  const fromHome = ["-c", "protocol.file.allow=always", ...urls, ...update, "--", ...local.map(([, path]) => path)];
  if (local.length && !(await tryGit(lane, fromHome)).ok) await tryGit(lane, ["submodule", "sync"]);

  const launch = { file: "git", args: [...update, "--recursive"] };
  const result = await runQuietly(
    { ...lane, wrapper: [] },
    "git submodule update",
    launch,
    lane.settings.timeoutSeconds,
    lane.log,
  );
  return result.exitCode === 0 ? undefined : result;
}

/** An agent's commits in a submodule are only in the lane's clone of it, until the user's clone has them too. */
export async function keepSubmoduleCommits(lane: Lane, paths: string[], id: string): Promise<void> {
  for (const path of paths.filter((path) => existsSync(at(lane.home, `${path}/.git`)))) {
    const ref = `refs/ralph/work/${id}-${(await tryGit(lane, ["-C", path, "rev-parse", "--short", "HEAD"])).out}`;
    await tryGit(lane.home, [
      "-C",
      path,
      "-c",
      "protocol.file.allow=always",
      "fetch",
      "--quiet",
      at(lane, path),
      `HEAD:${ref}`,
    ]);
    lane.terminal.warn(`${id} moves the submodule ${path}. If that commit is the agent's, push it from ${ref} there.`);
  }
}
