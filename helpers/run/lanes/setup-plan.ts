// What has to run in a lane before a commit's checks can.

import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { posix } from "node:path";
import { quote } from "shlex";
import type { WorkTree } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import type { LaneSettings } from "../settings.ts";
import type { Checkout } from "./checkout.ts";
import { manifestsOf, trackedFiles } from "./checkout.ts";
import type { Lane } from "./index.ts";
import { findGenerators } from "./install-scripts.ts";
import type { Install, Project } from "./installers.ts";
import {
  defaultInstalls,
  joinCommands,
  localDependencies,
  packagesWithInstallScripts,
  rerunScripts,
  stepsForEachCommit,
} from "./installers.ts";
import { projectFolders } from "./kept-folders.ts";
import type { Overlay } from "./python/index.ts";
import { describeOverlays, planOverlays } from "./python/index.ts";
import { localInstalls, sitesOf } from "./python/interpreters.ts";

export interface SetupPlan {
  project: Project;
  installs: Install[];
  overlays: Overlay[];
  /** It changes when the install has to be run again. */
  fingerprint: string;
}

/** A lane records what it repeats for each commit, so raise this when the rules for that change. */
const RULES_VERSION = 2;

const INSTALLED = ["node_modules", ".venv", ".pnp.cjs", "vendor", "deps"];

function projectIn(workTree: WorkTree, home: WorkTree, manifests: string[], { checks }: LaneSettings): Project {
  const read = (file: string): string => readText(at(workTree, file));
  const scripts = /"scripts"\s*:\s*\{.*?"\s*\}/s.exec(read("package.json"))?.[0];
  const words = [...checks, scripts, read("Makefile")]
    .join(" ")
    .split(/[^\w./@-]+/)
    .map((word) => `${posix.normalize(word)}/`);
  const isInUse = (folder: string): boolean =>
    INSTALLED.some((name) => existsSync(at(home, folder + name))) || words.some((word) => word.startsWith(folder));
  return { manifests, read, isInUse };
}

function installsOf(project: Project, { setup }: LaneSettings): Install[] {
  return setup === undefined ? defaultInstalls(project) : [{ folder: "", command: setup.trim() }];
}

/** For the user's checkout as it is. Empty for none. */
export async function setupCommand(home: WorkTree, settings: LaneSettings): Promise<string> {
  const manifests = [...(await manifestsOf(home)).keys()];
  return joinCommands(installsOf(projectIn(home, home, manifests, settings), settings));
}

export async function planSetup(lane: Lane, checkout: Checkout): Promise<SetupPlan> {
  const { home, settings } = lane;
  const project = projectIn(lane, home, [...checkout.manifests.keys()], settings);
  const installs = installsOf(project, settings);
  const overlays = planOverlays(lane, checkout, await lane.usersPythons(project.manifests));

  const scripts = (settings.setup ?? "")
    .split(/[\s;&|()<>"']+/)
    .filter((word) => /^[\w.][\w./-]*\w$/.test(word) && !word.includes("..") && readText(at(lane, word)));
  const inputs = await trackedFiles(
    lane,
    [...scripts, ...localDependencies(project)].map((path) => `:(literal)${path}`),
  );
  const parts = [
    RULES_VERSION,
    joinCommands(installs),
    [...checkout.manifests],
    [...inputs],
    describeOverlays(overlays),
    home.root,
    process.version,
  ];
  return { project, installs, overlays, fingerprint: createHash("sha256").update(JSON.stringify(parts)).digest("hex") };
}

/** uv and Poetry build the project itself, and would not see that its source has changed. */
function pythonRebuild(lane: Lane, { folder, command }: Install, outputs: string[]): string | undefined {
  const own = localInstalls(sitesOf(at(lane, `${folder}.venv`)), lane.root);
  const isBuilt = own.some(({ isEditable }) => !isEditable) || outputs.some((path) => path.startsWith(folder));
  if (!own.length || !isBuilt) return undefined;
  if (command.startsWith("uv "))
    return `${command} --offline ${own.map(({ name }) => `--reinstall-package ${quote(name)}`).join(" ")}`;
  return command.startsWith("poetry ") ? `${command} --only-root` : command;
}

/** The dependencies under `folder` whose install scripts must run for each commit. */
function generatorsUnder(lane: Lane, project: Project, folder: string, outputs: string[]): string[] {
  const folders = projectFolders(project.manifests).filter((other) => other.startsWith(folder));
  // The project's own scripts, such as husky's, explain files outside node_modules.
  const wroteInProject =
    outputs.some((path) => path.startsWith(folder)) && !packagesWithInstallScripts(project, folder).length;
  return findGenerators(
    folders.map((other) => at(lane, other)),
    wroteInProject,
  );
}

function nodeRebuild(lane: Lane, project: Project, install: Install, outputs: string[]): string {
  const generators = generatorsUnder(lane, project, install.folder, outputs);
  return [generators.length && rerunScripts(install, generators), install.rebuild].filter(Boolean).join(" && ");
}

/** The command to run for each later commit. `outputs` is what the install left outside the dependencies' folders. */
export function rebuildCommand(lane: Lane, { project, installs, overlays }: SetupPlan, outputs: string[]): string {
  const { setup } = lane.settings;
  if (setup !== undefined) {
    const sites = [at(lane, ".venv"), at(lane, "venv"), ...overlays.map(({ folder }) => folder)].flatMap(sitesOf);
    const hasCopy = localInstalls(sites, lane.root).some(({ isEditable }) => !isEditable);
    const runsScripts = /\b(p?npm|yarn|bun)\b/.test(setup) && packagesWithInstallScripts(project).length > 0;
    if (outputs.length || hasCopy || runsScripts) return setup;
    return stepsForEachCommit(setup, generatorsUnder(lane, project, "", outputs));
  }
  const rebuildOf = (install: Install): string | undefined => {
    if (/^(uv|poetry|pipenv) /.test(install.command)) return pythonRebuild(lane, install, outputs);
    if (/^(p?npm|yarn|bun) /.test(install.command)) return nodeRebuild(lane, project, install, outputs);
    // Composer lists the project's classes in vendor/, and its scripts may write there too.
    if (
      install.command.startsWith("composer ") &&
      /"(classmap|scripts)"/.test(project.read(`${install.folder}composer.json`))
    )
      return install.command;
    return outputs.some((path) => path.startsWith(install.folder)) ? install.command : undefined;
  };
  return joinCommands(installs.map((install) => ({ folder: install.folder, command: rebuildOf(install) })));
}
