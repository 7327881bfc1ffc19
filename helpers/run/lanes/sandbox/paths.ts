// What the sandbox leaves writable, and what it hides. Paths are in the home folder, and a folder ends in a slash.

import type { AgentChoice } from "../../../agents/chosen.ts";
import { agentOfRunner } from "../../../agents/chosen.ts";

export interface Cache {
  path: string;
  /** It is made, if it is missing, where one of these programs is installed. With none, it always is. */
  programs?: string[];
  /** This moves it. `inside` is then its path in the folder that the variable names. */
  variable?: string;
  inside?: string;
}

const JVM_BUILDS = ["java"];

export const CACHES: Cache[] = [
  { path: ".cache/", variable: "XDG_CACHE_HOME" },
  { path: ".npm/", variable: "npm_config_cache" },
  { path: ".local/share/pnpm/store/", programs: ["pnpm"], variable: "PNPM_HOME", inside: "store" },
  { path: ".local/share/pnpm/.tools/", programs: ["pnpm"], variable: "PNPM_HOME", inside: ".tools" },
  { path: ".local/state/pnpm/", programs: ["pnpm"] },
  { path: ".pnpm-store/", programs: [] },
  { path: ".yarn/berry/", programs: ["yarn"], variable: "YARN_GLOBAL_FOLDER" },
  { path: ".cache/yarn/", programs: [], variable: "YARN_CACHE_FOLDER" },
  { path: ".bun/install/cache/", programs: ["bun"], variable: "BUN_INSTALL_CACHE_DIR" },
  { path: ".cache/pip/", programs: [], variable: "PIP_CACHE_DIR" },
  { path: ".cache/uv/", programs: [], variable: "UV_CACHE_DIR" },
  { path: ".cache/pypoetry/", programs: [], variable: "POETRY_CACHE_DIR" },
  { path: ".local/share/uv/python/", programs: ["uv"], variable: "UV_PYTHON_INSTALL_DIR" },
  { path: ".local/share/virtualenv/", programs: ["poetry", "pipenv", "tox"] },
  { path: ".cargo/registry/", programs: ["cargo"], variable: "CARGO_HOME", inside: "registry" },
  { path: ".cargo/git/", programs: ["cargo"], variable: "CARGO_HOME", inside: "git" },
  { path: "go/pkg/", programs: ["go"], variable: "GOPATH", inside: "pkg" },
  { path: "go/pkg/mod/", programs: [], variable: "GOMODCACHE" },
  { path: ".cache/go-build/", programs: [], variable: "GOCACHE" },
  { path: ".m2/repository/", programs: JVM_BUILDS },
  { path: ".m2/wrapper/", programs: JVM_BUILDS },
  ...["caches", "wrapper", "native", "daemon", ".tmp"].map((inside) => ({
    path: `.gradle/${inside}/`,
    programs: JVM_BUILDS,
    variable: "GRADLE_USER_HOME",
    inside,
  })),
  { path: ".nuget/packages/", programs: ["dotnet"], variable: "NUGET_PACKAGES" },
];

export const SECRETS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".pypirc"],
  ...[".password-store", ".config/gh", ".config/gcloud", ".config/git/credentials", ".cargo/credentials.toml"],
  ".local/share/keyrings",
];

/** A socket can be used through a read-only mount, and these start programs outside the sandbox. */
export const SOCKETS = ["/run/user", "/run/dbus", "/run/docker.sock", "/run/podman", "/run/containerd"];

/** Variables that move an agent's own state out of the home folder. */
export const AGENT_STATE_VARIABLES = [
  ...["CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "CONTINUE_GLOBAL_DIR"],
  "PI_CODING_AGENT_DIR",
];

/** Those of the secrets through which this agent reaches its model. `variables` include what its own settings set. */
export function loginsOf({ runner, model = "" }: AgentChoice, variables: NodeJS.ProcessEnv): string[] {
  const { name } = agentOfRunner(runner);
  const isOn = (agent: string, variable: string): boolean =>
    name === agent && !["", "0", "false"].includes(String(variables[variable] ?? ""));
  const names = (provider: RegExp): boolean => [model, ...runner.args].some((word) => provider.test(word));
  const hasCopilotToken = ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"].some((variable) => variables[variable]);
  const needs = {
    ".aws": isOn("claude", "CLAUDE_CODE_USE_BEDROCK") || names(/(^|=)(amazon-)?bedrock(\/|$)/),
    ".config/gcloud":
      isOn("claude", "CLAUDE_CODE_USE_VERTEX") ||
      isOn("gemini", "GOOGLE_GENAI_USE_VERTEXAI") ||
      names(/(^|=)google-vertex[\w-]*(\/|$)/),
    ".azure": isOn("claude", "CLAUDE_CODE_USE_FOUNDRY"),
    ".config/gh": name === "copilot" && !hasCopilotToken,
  };
  return Object.entries(needs).flatMap(([path, isNeeded]) => (isNeeded ? path : []));
}
