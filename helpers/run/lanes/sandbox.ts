// --sandbox: bubblewrap around the agent, the set-up and the checks. Everything is read-only but what is listed here.

import { existsSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import type { AgentChoice } from "../../agents/chosen.ts";
import { agentOfRunner } from "../../agents/chosen.ts";
import type { Repo } from "../../core/context.ts";
import { makeFolder } from "../../core/files.ts";
import { commonGitFolder, inGitFolder } from "../../core/git-output.ts";
import { findProgram } from "../../core/programs.ts";
import { refuse } from "../../core/user-error.ts";

/** In the home folder. The first two are made if they are missing. */
const CACHES = [
  ...[".npm/", ".cache/", ".local/share/pnpm/store", ".pnpm-store", ".yarn/berry", ".bun/install/cache"],
  ...[".cargo/registry", ".cargo/git", "go/pkg", ".m2/repository", ".gradle/caches", ".nuget/packages"],
];
const SECRETS = [
  ...[
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".pypirc",
    ".password-store",
  ],
  ...[".config/gh", ".config/gcloud", ".config/git/credentials", ".cargo/credentials.toml", ".local/share/keyrings"],
];
/** Variables that move an agent's own state out of the home folder. */
const STATE_VARIABLES = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "CONTINUE_GLOBAL_DIR"];
/** A socket can be used through a read-only mount, and these start programs outside the sandbox. */
const SOCKETS = ["/run/user", "/run/dbus", "/run/docker.sock", "/run/podman", "/run/containerd"];
const ISOLATION = [
  "--ro-bind",
  "/",
  "/",
  "--dev",
  "/dev",
  "--proc",
  "/proc",
  "--unshare-pid",
  "--unshare-ipc",
  "--die-with-parent",
  "--cap-drop",
  "ALL",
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

/** Enough to commit and to stash. Branches, hooks and settings stay read-only, as does all that says where they are. */
function gitMounts(lane: Repo): string[] {
  const common = commonGitFolder(lane);
  const guardedRefs = ["heads", "tags", "remotes", "ralph", "replace"].map((name) => join(common, "refs", name));
  for (const folder of [...guardedRefs, join(common, "logs")]) makeFolder(folder);
  writeFileSync(inGitFolder(lane, "config.worktree"), "", { flag: "a" });
  const signposts = ["commondir", "gitdir", "config.worktree", "ralph"].map((name) => inGitFolder(lane, name));
  return [
    ...mounts("--ro-bind", [common]),
    ...mounts("--bind", [
      ...["objects", "refs", "logs", "lfs"].map((name) => join(common, name)),
      inGitFolder(lane, "."),
    ]),
    ...mounts("--ro-bind", [...guardedRefs, ...signposts, join(lane.root, ".git")]),
  ];
}

/** Gives the words that confine a command to a lane. It refuses if bubblewrap cannot start here. */
export async function openSandbox(home: Repo, agents: () => AgentChoice[]): Promise<(lane: Repo) => string[]> {
  const remedy = "Install bubblewrap, on Linux, with user namespaces allowed. Or confine the run with loop.wrapper.";
  const bwrap =
    (process.platform === "linux" && findProgram(home, "bwrap")) ||
    refuse("--sandbox needs bwrap, which is not on PATH.", remedy);
  const trial = await execa(bwrap, [...ISOLATION, "--", "/bin/sh", "-c", ":"], {
    env: home.env,
    extendEnv: false,
    reject: false,
    timeout: 30_000,
  });
  if (trial.failed) refuse(`The sandbox cannot start: ${trial.stderr.trim() || trial.shortMessage}`, remedy);

  return (lane) => {
    const inHome = [...CACHES, ...agents().flatMap(({ runner }) => agentOfRunner(runner).state ?? [])];
    for (const folder of inHome.filter((path) => path.endsWith("/"))) makeFolder(join(homedir(), folder));
    const state = [
      ...inHome.map((path) => join(homedir(), path)),
      ...STATE_VARIABLES.flatMap((name) => home.env[name] || []),
    ];
    const hidden = [
      ...SECRETS.map((path) => join(homedir(), path)),
      ...SOCKETS,
      ...(home.env.SSH_AUTH_SOCK ? [home.env.SSH_AUTH_SOCK] : []),
    ];
    return [
      ...[bwrap, ...ISOLATION, "--unsetenv", "SSH_AUTH_SOCK"],
      ...mounts("--bind", state),
      ...hide(hidden),
      ...mounts("--ro-bind", [home.root]),
      ...mounts("--bind", [lane.root, lane.env.TMPDIR as string]),
      ...gitMounts(lane),
      ...["--chdir", lane.root, "--"],
    ];
  };
}
