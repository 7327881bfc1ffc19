// Python in a lane. The user's environment would import their checkout, and anything installed there would change it.

import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { delimiter, join, posix, relative } from "node:path";
import { quote } from "shlex";
import { at } from "../../../core/context.ts";
import { modifiedAt } from "../../../core/files.ts";
import { splitNul } from "../../../core/git-output.ts";
import { WINDOWS } from "../../../core/paths.ts";
import { findProgram } from "../../../core/programs.ts";
import { refuse } from "../../../core/user-error.ts";
import { git } from "../../../git/client.ts";
import type { Checkout } from "../checkout.ts";
import { privateFolder } from "../environment.ts";
import type { Lane } from "../index.ts";
import { overlook } from "../repository.ts";
import type { UsersPython } from "./interpreters.ts";
import { BIN, localInstalls } from "./interpreters.ts";
import { makeOverlay } from "./overlay.ts";
import { newRequirements } from "./requirements.ts";

const LOCKFILES = ["uv.lock", "poetry.lock", "Pipfile.lock"];
const OWN_SETUP =
  'Or have each lane install the project itself, as with "setup": "pip install -e ." under loop in prd.json.';

export interface Overlay {
  python: UsersPython;
  folder: string;
  /** No lockfile gives the lane an environment, so the checks run in this one. */
  isUsed: boolean;
}

function hasLockfile({ manifests }: Checkout, folder: string): boolean {
  return LOCKFILES.some((name) => manifests.has(posix.join(folder, name)));
}

/** One that lies in the checkout gets the same place in the lane, since a check may name it. */
export function planOverlays(lane: Lane, checkout: Checkout, pythons: UsersPython[]): Overlay[] {
  return pythons.flatMap((python) => {
    const { path, isActive } = python;
    const isUsed =
      !hasLockfile(checkout, posix.dirname(path ?? ".")) && !/\b(venv|virtualenv)\b/.test(lane.settings.setup ?? "");
    if (path && isUsed) return [{ python, folder: at(lane, path), isUsed }];
    return isActive ? [{ python, folder: join(privateFolder(lane.root), "venv"), isUsed }] : [];
  });
}

/** What tells one state of the user's environments from another. */
export function describeOverlays(overlays: Overlay[]): string {
  return JSON.stringify(
    overlays.map(({ python, folder }) => [folder, python.executable, python.sites.map(modifiedAt)]),
  );
}

export function withOverlays(lane: Lane, overlays: Overlay[]): NodeJS.ProcessEnv {
  const active = overlays.find(({ python }) => python.isActive);
  if (!active) return lane.env;
  const { python, folder, isUsed } = active;
  const { VIRTUAL_ENV, PYTHONHOME, PATH = "", ...env } = lane.env;
  const theirs = PATH.split(delimiter).filter((entry) => !python.isVirtual || !python.scripts.includes(entry));
  if (isUsed) return { ...env, VIRTUAL_ENV: folder, PATH: [join(folder, BIN), ...theirs].join(delimiter) };

  // Poetry and Pipenv would install into whatever is active.
  const { CONDA_PREFIX, ...inactive } = env;
  const installed = at(lane, python.path ?? ".venv");
  return {
    ...inactive,
    POETRY_VIRTUALENVS_CREATE: "true",
    PATH: [join(installed, BIN), join(folder, BIN), ...theirs].join(delimiter),
  };
}

/** The files that git ignores in the packages that the user has installed as editable. */
async function builtFiles({ home }: Lane, overlays: Overlay[]): Promise<string[]> {
  const folders = overlays.flatMap(({ python }) => localInstalls(python.sites, home.root)).map(({ folder }) => folder);
  if (!folders.length) return [];
  const query = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--"];
  const files = splitNul(
    await git(home, [...query, ...folders.map((folder) => `:(literal)${relative(home.root, folder) || "."}`)]),
  );
  return files.filter((file) => /\.(so|pyd)$|(^|\/)_*(version|about)_*\.py$/.test(file));
}

/** Refuses where the lane would run code that is not its commit's. */
export async function makeOverlays(lane: Lane, overlays: Overlay[]): Promise<void> {
  const { home } = lane;
  const borrowed = overlays.filter(({ isUsed }) => isUsed && !lane.settings.setup);
  for (const { python } of borrowed) {
    const fixed = localInstalls(python.sites, home.root).find(({ isEditable }) => !isEditable || WINDOWS);
    if (!fixed) continue;
    refuse(
      `${python.prefix} has a copy of ${fixed.name} from your checkout, so the checks would test that and not a story's code.`,
      `Install it as editable: pip install -e ${quote(fixed.folder)}\n${OWN_SETUP}`,
    );
  }
  const compiled = (await builtFiles(lane, borrowed)).find((file) => !file.endsWith(".py"));
  if (compiled)
    refuse(
      `${compiled} was compiled in your checkout, and a lane must compile its own.`,
      OWN_SETUP.replace("Or have", "Have"),
    );
  for (const { python, folder } of overlays) await makeOverlay(python, folder, home, lane.root);
}

/** An install writes the version into a module that git ignores, and the package cannot be imported without it. */
export async function copyVersionFiles(lane: Lane, overlays: Overlay[]): Promise<void> {
  const files = await builtFiles(
    lane,
    overlays.filter(({ isUsed }) => isUsed),
  );
  const missing = files.filter((file) => file.endsWith(".py") && !existsSync(at(lane, file)));
  for (const file of missing) await cp(at(lane.home, file), at(lane, file));
  if (missing.length) overlook(lane, missing);
}

/** The command that installs what this backlog's stories have added to the requirements. Empty for none. */
export async function installNewRequirements(lane: Lane, checkout: Checkout, overlays: Overlay[]): Promise<string> {
  const overlay = overlays.find(({ isUsed }) => isUsed);
  const requirements = overlay ? await newRequirements(lane, checkout.commit, [...checkout.manifests.keys()]) : [];
  if (!overlay || !requirements.length) return "";
  const python = quote(join(overlay.folder, BIN, "python"));
  const hasPip = overlay.python.sites.some((site) => existsSync(join(site, "pip")));
  const pip = hasPip || !findProgram(lane, "uv") ? `${python} -m pip install` : `uv pip install --python ${python}`;
  return `${pip} ${requirements.map(quote).join(" ")}`;
}
