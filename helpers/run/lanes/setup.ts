// Putting a commit into a lane, and making it ready for work.

import { createHash } from "node:crypto";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { isAbsolute, normalize, sep } from "node:path";
import { at, type WorkTree } from "../../core/context.ts";
import { parseJson, readText, remove } from "../../core/files.ts";
import { inGitFolder, splitNul } from "../../core/git-output.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { readTree } from "../../git/checkout.ts";
import { git, tryGit } from "../../git/client.ts";
import { copyIncludes, INCLUDE_FILE, includedFiles } from "../../git/worktree-include.ts";
import { DEPENDENCY_FILES, installCommand } from "../../proof/manifests.ts";
import { runWithDownloads } from "./downloads.ts";
import { patternFor, setExcludes } from "./excludes.ts";
import type { Lane } from "./index.ts";
import { updateSubmodules } from "./submodules.ts";

/** The last set-up that succeeded in a lane: of what, and the ignored files and folders that it left. */
interface SetupRecord {
  fingerprint: string;
  outputs: string[];
}

/** Ignored folders that only make a build faster, and that their tools keep right. */
const BUILD_CACHES = ["node_modules/", ".venv/", "target/", ".gradle/", "_build/"];
const OPEN_OPERATIONS = ["rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG", "BISECT_START"];

function recordFile(lane: Lane): string {
  return `${lane.stateFolder}/setup.json`;
}

function setupOutputs(lane: Lane): string[] {
  return parseJson<SetupRecord>(readText(recordFile(lane)))?.outputs ?? [];
}

/** After this the set-up runs again, as it must once an agent has installed something of its own. */
export function forgetSetup(lane: Lane): void {
  remove(recordFile(lane));
}

/** Outside a builder's lane, ignored files go too, so that a commit is judged as a fresh clone would have it. */
export async function checkOut(lane: Lane, commit: string): Promise<void> {
  for (const trace of OPEN_OPERATIONS) remove(inGitFolder(lane, trace));
  await git(lane, ["checkout", "--quiet", "--force", "--detach", commit]);
  const kept = [...BUILD_CACHES, ...setupOutputs(lane).map(patternFor)];
  const ignoredToo = lane.kind === "build" ? [] : ["-x", ...kept.flatMap((pattern) => ["-e", pattern])];
  await git(lane, ["clean", "--quiet", "-ffd", ...ignoredToo]);
  await copyIncludes(lane.home, lane);
}

async function dependencyEntries(repo: WorkTree): Promise<string[]> {
  return splitNul(
    await git(repo, ["ls-files", "-z", "--stage", "--", ...DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`)]),
  );
}

export async function setupCommand(repo: WorkTree, chosen: string | undefined, known?: string[]): Promise<string> {
  const entries = known ?? (await dependencyEntries(repo));
  const files = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  return chosen ?? installCommand(files, readText(at(repo, "package.json")));
}

/** husky keeps its hooks in a folder that git ignores. An install makes it, unless it may not write git's settings. */
async function copyHooks(lane: Lane): Promise<void> {
  const folder = (await tryGit(lane.home, ["config", "--local", "core.hooksPath"])).out;
  // In a worktree .git is a file, so git finds no hooks by a path through it.
  if (!folder || isAbsolute(folder) || normalize(folder).split(sep)[0] === ".git") return;
  if (existsSync(at(lane, folder)) || !existsSync(at(lane.home, folder))) return;
  cpSync(at(lane.home, folder), at(lane, folder), { recursive: true });
}

/** What the set-up wrote is no story's work. A story's own files in the same folders still are. */
async function hideOutputs(lane: Lane): Promise<void> {
  const untracked = async (...flags: string[]): Promise<string[]> =>
    splitNul(await git(lane, ["ls-files", "-z", "--others", "--exclude-standard", ...flags]));
  await setExcludes(lane, lane.home, []);
  if ((await untracked("--directory", "--no-empty-directory")).length) {
    const files = await untracked(...BUILD_CACHES.map((folder) => `--exclude=${folder}`));
    await setExcludes(lane, lane.home, [...BUILD_CACHES, ...files.map(patternFor)]);
  }
  await git(lane, ["checkout", "--quiet", "--force"]);
}

/** The ignored files that an agent made, which are in no commit and so under no ref. */
export async function agentsIgnoredFiles(lane: Lane): Promise<string[]> {
  const known = [...setupOutputs(lane), ...(await includedFiles(lane.home))];
  return (await readTree(lane)).ignored.filter(
    (path) => !known.includes(path) && !BUILD_CACHES.some((folder) => `/${path}`.endsWith(`/${folder}`)),
  );
}

/** Runs the set-up on a clean checkout, if the lane is new or a manifest has changed. Gives its result if it failed. */
export async function setUp(lane: Lane): Promise<CheckResult | undefined> {
  const failed = await updateSubmodules(lane);
  if (failed) return failed;
  const entries = await dependencyEntries(lane);
  const command = await setupCommand(lane, lane.settings.setup, entries);
  const fingerprint = createHash("sha256")
    .update([command, ...entries].join("\n"))
    .digest("hex");
  const last = parseJson<SetupRecord>(readText(recordFile(lane)));
  if (last?.fingerprint === fingerprint && last.outputs.every((path) => existsSync(at(lane, path)))) return undefined;

  forgetSetup(lane);
  if (command.trim()) {
    lane.terminal.print(`  setting up: ${command}`, "dim");
    const result = await runWithDownloads(lane, command);
    if (result.exitCode !== 0) return result;
    await hideOutputs(lane);
  }
  await copyHooks(lane);
  const record: SetupRecord = { fingerprint, outputs: (await readTree(lane)).ignored };
  writeFileSync(recordFile(lane), JSON.stringify(record));
  return undefined;
}

/** For a set-up that failed on the branch's own tip, where no story is to blame. */
export function refuseFailedSetup({ command, exitCode, tail }: CheckResult, log: string): never {
  const how = exitCode === undefined ? "timed out" : `exited ${exitCode}`;
  const output = tail ? `\n${indentedText(tail.split("\n").slice(-15).join("\n"))}` : "";
  refuse(
    `A fresh lane could not be set up: \`${command}\` ${how}.${output}`,
    `Fix that, or name another command as loop.setup in prd.json. A lane has only what is committed, and the ignored files that ${INCLUDE_FILE} lists. The whole output is in ${log}`,
  );
}

/** For a commit that no story is to blame for. */
export async function prepare(lane: Lane, commit: string): Promise<void> {
  await checkOut(lane, commit);
  const failed = await setUp(lane);
  if (failed && !lane.interruption.aborted) refuseFailedSetup(failed, lane.log);
}
