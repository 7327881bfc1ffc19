// How each real CLI is pointed at the mock, with its updates, telemetry and long retries switched off.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { AGENTS } from "../../helpers/agents/presets.ts";
import type { Runner } from "../../helpers/backlog/types.ts";
import { INSTALL_FOLDER } from "./install.ts";
import { assertIsolated } from "./isolation.ts";

type Variables = Record<string, string>;

interface Cli {
  /** Under node_modules. claude and opencode name their binaries, which their install scripts would have linked. */
  program: string;
  /** The folder in .tools that has its Node, if it needs a later one than the package does. */
  node?: string;
  /** The variables that hold a dummy API key, and a dummy login to a plan. */
  key: string;
  subscription?: string;
  env?(url: string): Variables;
  /** Files under HOME. */
  files?(url: string): Variables;
}

export const CLIS = {
  claude: {
    program: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    key: "ANTHROPIC_API_KEY",
    subscription: "CLAUDE_CODE_OAUTH_TOKEN",
    env: (url) => ({
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
    }),
  },
  copilot: {
    program: ".bin/copilot",
    key: "COPILOT_PROVIDER_API_KEY",
    env: (url) => ({
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
    }),
  },
  gemini: {
    program: ".bin/gemini",
    key: "GEMINI_API_KEY",
    env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
        // With no model named, gemini first asks one to choose another.
        model: { name: "gemini-2.5-flash" },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
        telemetry: { enabled: false },
      }),
    }),
  },
  codex: {
    program: ".bin/codex",
    key: "OPENAI_API_KEY",
    files: (url) => ({
      ".codex/config.toml": [
        'model = "mock"',
        'model_provider = "mock"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "features.plugins = false",
        "[model_providers.mock]",
        'name = "Mock"',
        `base_url = "${url}/v1"`,
        'env_key = "OPENAI_API_KEY"',
        "stream_max_retries = 1",
      ].join("\n"),
    }),
  },
  opencode: {
    program: `opencode-linux-${process.arch}/bin/opencode`,
    key: "OPENAI_API_KEY",
    env: () => ({ OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_AUTOUPDATE: "1", npm_config_offline: "true" }),
    files: (url) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        enabled_providers: ["mock"],
        model: "mock/model",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "{env:OPENAI_API_KEY}" },
            models: { model: { cost: { input: 10, output: 100, cache_read: 1 } } },
          },
        },
      }),
    }),
  },
  continue: {
    program: ".bin/cn",
    key: "OPENAI_API_KEY",
    env: (url) => ({ CONTINUE_API_BASE: `${url}/`, CONTINUE_METRICS_ENABLED: "0", CONTINUE_TELEMETRY_ENABLED: "0" }),
    files: (url) => ({
      // JSON is YAML.
      ".continue/config.yaml": JSON.stringify({
        name: "Mock",
        version: "1.0.0",
        schema: "v1",
        models: [{ name: "mock", provider: "openai", model: "mock", apiBase: `${url}/v1`, capabilities: ["tool_use"] }],
      }),
    }),
  },
  pi: {
    program: ".bin/pi",
    node: "node22",
    key: "MOCK_API_KEY",
    env: () => ({ PI_OFFLINE: "1" }),
    files: (url) => ({
      ".pi/agent/settings.json": JSON.stringify({
        defaultProvider: "mock",
        defaultModel: "model",
        retry: { maxRetries: 1, baseDelayMs: 10 },
      }),
      ".pi/agent/models.json": JSON.stringify({
        providers: {
          mock: {
            baseUrl: `${url}/v1`,
            api: "openai-completions",
            apiKey: "$MOCK_API_KEY",
            models: [{ id: "model", cost: { input: 10, output: 100, cacheRead: 1, cacheWrite: 0 } }],
          },
        },
      }),
    }),
  },
} satisfies Record<string, Cli>;

export type CliName = keyof typeof CLIS;

export type Login = "key" | "subscription" | "none";

/** Puts a CLI on a sandbox's PATH, with its settings and a dummy login, and gives its preset's runner. */
export function addCli(
  sandbox: { bin: string; home: string; env: Variables },
  name: CliName,
  url: string,
  login: Login = "key",
): Runner {
  assertIsolated();
  const cli: Cli = CLIS[name];
  const runner = AGENTS.find((agent) => agent.name === name)?.runner;
  if (!runner) throw new Error(`No preset is named ${name}.`);
  const [program, command] = [join(INSTALL_FOLDER, "node_modules", cli.program), join(sandbox.bin, runner.command)];
  const node = cli.node && join(INSTALL_FOLDER, "..", cli.node, "bin", "node");
  if (node) writeFileSync(command, `#!/bin/sh\nexec '${node}' '${program}' "$@"\n`, { mode: 0o755 });
  else symlinkSync(program, command);
  // cn and codex run commands in a login shell, and Debian's /etc/profile would replace the sandbox's PATH.
  const files = { ".profile": `PATH='${sandbox.bin}'\n`, ...cli.files?.(url) };
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(sandbox.home, file)), { recursive: true });
    writeFileSync(join(sandbox.home, file), content);
  }
  const variable = (login === "subscription" && cli.subscription) || cli.key;
  if (login !== "none") sandbox.env[variable] = "dummy";
  Object.assign(sandbox.env, cli.env?.(url), {
    SHELL: "/bin/bash",
    DO_NOT_TRACK: "1",
    // No look-up of Google's or Amazon's metadata service.
    METADATA_SERVER_DETECTION: "none",
    AWS_EC2_METADATA_DISABLED: "true",
    // A request for any other host goes to the mock, which notes it and refuses.
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
  });
  return runner;
}
