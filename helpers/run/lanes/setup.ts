// Making a checkout ready. Dependencies are installed when a manifest changes, and what is built from source each time.

import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { runQuietly } from "../../core/checks.ts";
import { at } from "../../core/context.ts";
import { parseJson, readText, remove } from "../../core/files.ts";
import { throughShell } from "../../core/programs.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { readTree } from "../../git/checkout.ts";
import { git } from "../../git/client.ts";
import { INCLUDE_FILE } from "../../git/worktree-include.ts";
import type { Checkout } from "./checkout.ts";
import { checkOut, cleanLane } from "./checkout.ts";
import { copiedFiles } from "./copied-files.ts";
import { setUpWithDownloads, waitForDownloads } from "./downloads.ts";
import type { Lane } from "./index.ts";
import { joinCommands } from "./installers.ts";
import { cachePaths, dependencyPaths } from "./kept-folders.ts";
import { copyVersionFiles, installNewRequirements, makeOverlays, withOverlays } from "./python/index.ts";
import { sitesOf } from "./python/interpreters.ts";
import { keepInstalledHooks, overlook, restoreRepository } from "./repository.ts";
import type { SetupPlan } from "./setup-plan.ts";
import { planSetup, rebuildCommand } from "./setup-plan.ts";
import { checkOutSubmodules } from "./submodules.ts";

/** The last install that succeeded in a lane. */
interface Installed {
  fingerprint: string;
  /** For each folder that it left, the names of the packages there. */
  packages: Record<string, string>;
  /** Those of its files and folders that git does not ignore. */
  unignored: string[];
  rebuild: string;
}

function recordFile(lane: Lane): string {
  return join(lane.stateFolder, "installed.json");
}

function readRecord(lane: Lane): Installed | undefined {
  return parseJson<Installed>(readText(recordFile(lane)));
}

export function isSetUp(lane: Lane): boolean {
  return existsSync(recordFile(lane));
}

/** After this the install runs again, as it must once an agent has changed a manifest. */
export function forgetSetup(lane: Lane): void {
  remove(recordFile(lane));
}

/** It differs once anybody has added or removed a package by hand. Tools keep their caches under names with a dot. */
function packagesIn(folder: string): string {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return String(existsSync(folder));
  const names = [folder, ...sitesOf(folder)].flatMap((place) => readdirSync(place));
  return names.filter((name) => !name.startsWith(".") && name !== "__pycache__").join();
}

function isCurrent(lane: Lane, plan: SetupPlan, record: Installed | undefined): record is Installed {
  if (record?.fingerprint !== plan.fingerprint) return false;
  return Object.entries(record.packages).every(([path, names]) => packagesIn(at(lane, path)) === names);
}

/** Gives the command's result if it failed, and otherwise the paths that it wrote beside the dependencies. */
async function runSetup(lane: Lane, plan: SetupPlan, command: string): Promise<CheckResult | string[]> {
  if (!command) return [];
  const result = await runQuietly(lane, command, throughShell(command), lane.settings.timeoutSeconds, lane.log);
  await keepInstalledHooks(lane);
  restoreRepository(lane);
  if (result.exitCode !== 0) return result;

  const { manifests } = plan.project;
  const kept = [...dependencyPaths(manifests), ...cachePaths(manifests), ...(await copiedFiles(lane))];
  const { work, untracked, ignored } = await readTree(lane);
  const isOutput = (path: string): boolean =>
    !kept.some((other) => path.startsWith(other)) && !path.endsWith("__pycache__/");
  // What the set-up wrote is no story's work. A story's own files in the same folders still are.
  overlook(lane, [
    ...kept.filter((path) => untracked.some((file) => file.startsWith(path))),
    ...untracked.filter(isOutput),
  ]);
  if (lane.kind !== "check" && work.length > untracked.length) await git(lane, ["checkout", "--quiet", "--force"]);
  return [...work, ...ignored].filter(isOutput);
}

async function install(lane: Lane, checkout: Checkout, plan: SetupPlan): Promise<CheckResult | undefined> {
  const { manifests } = plan.project;
  forgetSetup(lane);
  // An install over an earlier one can leave packages that a fresh clone would lack.
  if (dependencyPaths(manifests).some((path) => existsSync(at(lane, path)))) await cleanLane(lane, manifests, false);
  await makeOverlays(lane, plan.overlays);
  await copyVersionFiles(lane, plan.overlays);
  const overlays = plan.overlays.map(({ folder }) => `${relative(lane.root, folder)}/`);
  overlook(lane, overlays);

  const pip = lane.settings.setup === undefined ? await installNewRequirements(lane, checkout, plan.overlays) : "";
  const command = joinCommands([...plan.installs, { folder: "", command: pip }]);
  if (command) lane.terminal.print(`  setting up: ${command}`, "dim");
  const outputs = await runSetup(lane, plan, command);
  if (!Array.isArray(outputs)) return outputs;

  const folders = [...dependencyPaths(manifests), ...overlays].filter((path) => existsSync(at(lane, path)));
  const record: Installed = {
    fingerprint: plan.fingerprint,
    packages: Object.fromEntries(folders.map((path) => [path, packagesIn(at(lane, path))])),
    unignored: folders.filter((path) => readText(join(lane.stateFolder, "exclude")).includes(`/${path}\n`)),
    rebuild: rebuildCommand(lane, plan, outputs),
  };
  writeFileSync(recordFile(lane), JSON.stringify(record));
  return undefined;
}

async function rebuild(lane: Lane, plan: SetupPlan, record: Installed): Promise<CheckResult | undefined> {
  overlook(lane, record.unignored);
  await copyVersionFiles(lane, plan.overlays);
  const outputs = await runSetup(lane, plan, record.rebuild);
  return Array.isArray(outputs) ? undefined : outputs;
}

async function planIn(lane: Lane, checkout: Checkout): Promise<SetupPlan> {
  const plan = await planSetup(lane, checkout);
  lane.env = lane.freshEnvironment();
  lane.env = withOverlays(lane, plan.overlays);
  return plan;
}

async function setUpOnce(lane: Lane, checkout: Checkout): Promise<CheckResult | undefined> {
  const failed = await checkOutSubmodules(lane);
  if (failed) return failed;
  const [plan, record] = [await planIn(lane, checkout), readRecord(lane)];
  return isCurrent(lane, plan, record) ? rebuild(lane, plan, record) : install(lane, checkout, plan);
}

/** For a lane that has just been checked out. Gives the command's result if one failed. */
export function setUp(lane: Lane, checkout: Checkout): Promise<CheckResult | undefined> {
  return setUpWithDownloads(lane, checkout, (one) => setUpOnce(lane, one));
}

/** Checks out a variant of a commit, with that commit's dependencies. Gives the result if building the variant failed. */
export async function setUpVariant(lane: Lane, original: string, variant: string): Promise<CheckResult | undefined> {
  const checkout = await checkOut(lane, original);
  const plan = await planIn(lane, checkout);
  if (!isCurrent(lane, plan, readRecord(lane))) refuseIfFailed(lane, await setUp(lane, checkout));
  const record = readRecord(lane);
  const { manifests } = await checkOut(lane, variant);
  if (!record) return undefined;
  const failed = (await checkOutSubmodules(lane)) ?? (await waitForDownloads(lane, () => rebuild(lane, plan, record)));
  // A package manager that is given other manifests changes what is installed.
  if (record.rebuild && String([...manifests]) !== String([...checkout.manifests])) forgetSetup(lane);
  return failed;
}

/** For a set-up on a commit that no story is to blame for. */
export function refuseIfFailed(lane: Lane, failed: CheckResult | undefined): void {
  if (!failed || lane.interruption.aborted) return;
  const { command, exitCode, tail } = failed;
  const how = exitCode === undefined ? "timed out" : `exited ${exitCode}`;
  const output = tail ? `\n${indentedText(tail.split("\n").slice(-15).join("\n"))}` : "";
  refuse(
    `A fresh lane could not be set up: \`${command}\` ${how}.${output}`,
    `Fix that, or name another command as loop.setup in prd.json. A lane has only what is committed, and the ignored files that ${INCLUDE_FILE} lists. The whole output is in ${lane.log}`,
  );
}

export async function prepare(lane: Lane, commit: string): Promise<void> {
  refuseIfFailed(lane, await setUp(lane, await checkOut(lane, commit)));
}
