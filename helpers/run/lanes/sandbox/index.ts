// --sandbox: bubblewrap around the agent, the set-up, the hooks and the checks. All is read-only but what paths.ts lists.

import { copyFileSync, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import type { AgentChoice } from "../../../agents/chosen.ts";
import { agentOfRunner } from "../../../agents/chosen.ts";
import type { Context, Repo } from "../../../core/context.ts";
import { makeFolder, parseJson, readText } from "../../../core/files.ts";
import { commonGitFolder } from "../../../core/git-output.ts";
import { findProgram } from "../../../core/programs.ts";
import { refuse } from "../../../core/user-error.ts";
import { AGENT_STATE_VARIABLES, CACHES, loginsOf, SECRETS, SOCKETS } from "./paths.ts";

export interface Sandbox {
  /** The words that confine a command to a lane. Only an agent gets its own state and login. */
  inLane(lane: Repo, agent?: AgentChoice): string[];
  /** For a hook that runs in the user's checkout, and may change only this folder. */
  inCheckout(writable: string): string[];
}

const ISOLATION = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--cap-drop", "ALL"],
];

function mounts(how: "--bind" | "--ro-bind", paths: string[]): string[] {
  return paths.filter(existsSync).flatMap((path) => [how, realpathSync(path), realpathSync(path)]);
}

function hide(paths: string[]): string[] {
  return paths.filter(existsSync).flatMap((path) => {
    const real = realpathSync(path);
    return statSync(real).isDirectory() ? ["--tmpfs", real] : ["--ro-bind", "/dev/null", real];
  });
}

/** Nothing can be made in a read-only home folder, so on a new machine the caches are made first. */
function makeCaches(home: Repo): string[] {
  return CACHES.flatMap(({ path, programs, variable = "", inside = "" }) => {
    const moved = home.env[variable]?.split(delimiter)[0];
    const folders = [join(homedir(), path), ...(moved ? [join(moved, inside)] : [])];
    const isWanted = !programs || programs.some((program) => findProgram(home, program)) || (moved && !inside);
    if (isWanted) makeFolder(folders.at(-1) as string);
    return folders;
  });
}

/** Java and many scripts write to /tmp whatever TMPDIR says, so the lane's own takes its place. What is named there stays. */
function temporaryMounts(own: string, named: string[]): string[] {
  const tops = named.flatMap((text) => text.match(/(?<![\w.-])\/tmp\/[^/:\s"']+/g) ?? []);
  return ["--bind", own, "/tmp", ...mounts("--ro-bind", [...new Set(tops)])];
}

/** Agents write such a file in place if they can make none beside it, so each lane gets a copy. */
function stateMounts(home: Repo, lane: Repo, agent: AgentChoice): string[] {
  const state = (agentOfRunner(agent.runner).state ?? []).map((path) => join(homedir(), path));
  const folders = state.filter((path) => path.endsWith("/"));
  for (const folder of folders) makeFolder(folder);
  const copies = state
    .filter((path) => !folders.includes(path) && existsSync(path))
    .flatMap((file, index) => {
      const copy = join(lane.stateFolder, `agent-state-${index}`);
      copyFileSync(file, copy);
      return ["--bind", copy, realpathSync(file)];
    });
  return [
    ...mounts("--bind", [...folders, ...AGENT_STATE_VARIABLES.flatMap((name) => home.env[name] || [])]),
    ...copies,
  ];
}

function loginFolders({ env }: Repo, agent: AgentChoice): string[] {
  const claudeSettings = join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "settings.json");
  const fromSettings = parseJson<{ env?: NodeJS.ProcessEnv }>(readText(claudeSettings))?.env;
  return loginsOf(agent, { ...fromSettings, ...env })
    .map((path) => join(homedir(), path))
    .filter(existsSync);
}

async function findBubblewrap(home: Repo): Promise<string> {
  const remedy = "Install bubblewrap, on Linux, with user namespaces allowed. Or confine the run with loop.wrapper.";
  const bwrap =
    (process.platform === "linux" && findProgram(home, "bwrap")) ||
    refuse("--sandbox needs bwrap, which is not on PATH.", remedy);
  const options = { env: home.env, extendEnv: false, reject: false, timeout: 30_000 };
  const trial = await execa(bwrap, [...ISOLATION, "--", "/bin/sh", "-c", ":"], options);
  if (trial.failed) refuse(`The sandbox cannot start: ${trial.stderr.trim() || trial.shortMessage}`, remedy);
  return bwrap;
}

/** It refuses if bubblewrap cannot start here. */
export async function openSandbox(home: Repo & Pick<Context, "terminal">, agents: AgentChoice[]): Promise<Sandbox> {
  const start = [await findBubblewrap(home), ...ISOLATION, "--unsetenv", "SSH_AUTH_SOCK"];
  const notices = agents.flatMap((agent) =>
    loginFolders(home, agent).map(
      (folder) => `${agent.name} logs in through ${folder}, so the sandbox lets it read that.`,
    ),
  );
  for (const notice of new Set(notices)) home.terminal.print(`${notice} The set-up and the checks cannot.`);

  const hidden = (shown: string[]): string[] => {
    const secrets = SECRETS.map((path) => join(homedir(), path)).filter((path) => !shown.includes(path));
    return hide([...secrets, ...SOCKETS, ...(home.env.SSH_AUTH_SOCK ? [home.env.SSH_AUTH_SOCK] : [])]);
  };
  const theirs = [home.root, commonGitFolder(home)];
  return {
    inLane(lane, agent) {
      const temporary = lane.env.TMPDIR as string;
      const command = agent ? [agent.runner.command, ...agent.runner.args] : [];
      const named = [...theirs, lane.root, homedir(), ...command, ...Object.values(lane.env).map(String)];
      return [
        ...start,
        ...temporaryMounts(temporary, named),
        ...mounts("--bind", makeCaches(home)),
        ...(agent ? stateMounts(home, lane, agent) : []),
        ...hidden(agent ? loginFolders(home, agent) : []),
        ...mounts("--ro-bind", theirs),
        // A mount of its own keeps the git folder from being swapped for another.
        ...mounts("--bind", [lane.root, dirname(lane.stateFolder), temporary]),
        ...mounts("--ro-bind", [lane.stateFolder]),
        ...["--chdir", lane.root, "--"],
      ];
    },
    inCheckout: (writable) => [...start, ...mounts("--bind", [writable]), ...hidden([]), "--chdir", home.root, "--"],
  };
}
