// A lane's variables. None leads back to the user's checkout, or to output that lanes would share.

import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Repo } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import { namesOfCheckout, pathsNamedIn, withPathsIn } from "./checkout-paths.ts";
import { AGENT_STATE_VARIABLES } from "./sandbox/paths.ts";

/** These name the user's own folders, even where the checkout holds them. */
const PERSONAL = new RegExp(`^(HOME|XDG_\\w+|RALPH_\\w+|GIT_\\w+|${AGENT_STATE_VARIABLES.join("|")})$`);

/** Without these, each tool keeps its output in the lane, and gives no other lane's result. */
const SHARED_OUTPUT = [
  ...["TURBO_CACHE_DIR", "TURBO_TOKEN", "NX_CACHE_DIRECTORY", "NX_WORKSPACE_DATA_DIRECTORY", "NX_CLOUD_ACCESS_TOKEN"],
  ...["UV_PROJECT_ENVIRONMENT", "PYTHONPYCACHEPREFIX", "MYPY_CACHE_DIR", "COVERAGE_FILE", "TOX_WORK_DIR"],
  ...["MIX_BUILD_PATH", "MIX_BUILD_ROOT", "MIX_DEPS_PATH", "CARGO_BUILD_TARGET_DIR", "OLDPWD"],
];

const IN_THE_LANE = {
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
  PIPENV_VENV_IN_PROJECT: "1",
};

/** For what belongs to one lane and is no part of its work tree. It goes with the lane. */
export function privateFolder(laneRoot: string): string {
  return join(laneRoot, ".git", "lane");
}

/** The paths in the checkout that a lane's variables name, and so need in the lane. */
export function pathsInVariables(home: Repo): string[] {
  const roots = namesOfCheckout(home);
  return Object.entries(home.env)
    .filter(([name]) => !SHARED_OUTPUT.includes(name) && !PERSONAL.test(name))
    .flatMap(([, value = ""]) => pathsNamedIn(roots, value));
}

function cargoFolders({ env }: Repo, laneRoot: string): NodeJS.ProcessEnv {
  const cargoHome = env.CARGO_HOME || join(homedir(), ".cargo");
  const settings = ["config.toml", "config"].map((name) => readText(join(cargoHome, name))).join("\n");
  const isShared = (variable: string | undefined, key: string): boolean => Boolean(variable) || settings.includes(key);
  const own = join(privateFolder(laneRoot), "cargo");
  return {
    ...(isShared(env.CARGO_TARGET_DIR || env.CARGO_BUILD_TARGET_DIR, "target-dir") && { CARGO_TARGET_DIR: own }),
    ...(isShared(env.CARGO_BUILD_BUILD_DIR, "build-dir") && { CARGO_BUILD_BUILD_DIR: own }),
  };
}

export function laneEnvironment(home: Repo, laneRoot: string, own: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const roots = namesOfCheckout(home);
  const inherited = Object.entries(home.env)
    .filter(([name]) => !SHARED_OUTPUT.includes(name))
    .map(([name, value = ""]) => [name, PERSONAL.test(name) ? value : withPathsIn(laneRoot, roots, value)]);
  const trusted = [home.env.MISE_TRUSTED_CONFIG_PATHS, dirname(laneRoot)].filter(Boolean).join(delimiter);
  return {
    ...Object.fromEntries(inherited),
    ...IN_THE_LANE,
    ...cargoFolders(home, laneRoot),
    MISE_TRUSTED_CONFIG_PATHS: trusted,
    PWD: laneRoot,
    ...own,
  };
}
