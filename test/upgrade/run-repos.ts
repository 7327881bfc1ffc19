// Repos, with their lanes, as the first release of `plop-ralph run` left them. record-run.ts says what happened in each.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { archiveOf, setLockHost } from "./repos.ts";

const PLACEHOLDER = "/recorded";

function lanesFolderOf({ top, root }) {
  const key = createHash("sha256")
    .update(join(root, ".git", "ralph"))
    .digest("hex")
    .slice(0, 8);
  return join(top, "lanes", `repo-${key}`);
}

/** A linked worktree and its repo name each other by their whole paths. */
function relink(run, lanes, [oldRepo, oldLanes], [newRepo, newLanes]) {
  for (const name of fs.readdirSync(lanes)) {
    const files = [join(lanes, name, ".git"), run.path(`.git/worktrees/${name}/gitdir`)];
    for (const file of files)
      fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(oldLanes, newLanes).replace(oldRepo, newRepo));
  }
}

export function packRun(run, situation) {
  const lanes = join(run.top, "recorded-lanes");
  fs.renameSync(lanesFolderOf(run), lanes);
  relink(run, lanes, [run.root, lanesFolderOf(run)], [`${PLACEHOLDER}/repo`, `${PLACEHOLDER}/lanes`]);
  setLockHost(run, "recorded");
  fs.rmSync(run.path(".git/hooks"), { recursive: true });
  // The reviewer's prompt and the logs hold this machine's paths.
  const leftOut = ["--exclude=ralph-review-*", "--exclude=*.log"];
  const options = ["--sort=name", "--owner=0", "--group=0", "--numeric-owner", ...leftOut];
  const tar = execFileSync("tar", ["-c", ...options, "repo", "recorded-lanes"], { cwd: run.top, maxBuffer: 2 ** 26 });
  if ([run.top, JSON.stringify(hostname())].some((local) => tar.includes(local)))
    throw new Error("It names this machine.");
  fs.writeFileSync(archiveOf("run", situation), brotliCompressSync(tar));
}

export function unpackRun(run, situation) {
  for (const name of fs.readdirSync(run.root)) fs.rmSync(run.path(name), { recursive: true });
  const input = brotliDecompressSync(fs.readFileSync(archiveOf("run", situation)));
  execFileSync("tar", ["-x", "-f", "-", "--no-same-owner"], { cwd: run.top, input });
  const lanes = lanesFolderOf(run);
  fs.mkdirSync(join(run.top, "lanes"));
  fs.renameSync(join(run.top, "recorded-lanes"), lanes);
  relink(run, lanes, [`${PLACEHOLDER}/repo`, `${PLACEHOLDER}/lanes`], [run.root, lanes]);
  setLockHost(run, hostname());
}
