import type { Runner } from "../backlog/types.ts";

export type MemoryFile = "CLAUDE.md" | "AGENTS.md" | "GEMINI.md";

/** Something that would cost a night. The generator warns of it, and the drivers too unless it is `always`. */
export interface Trap {
  when: "always" | "root" | "model" | "model-without-provider";
  warning: string;
}

export interface Agent {
  name: string;
  label: string;
  runner: Runner;
  memoryFile: MemoryFile;
  install: string;
  login: string;
  /** The flags that name a model, where they are not `--model` and `-m`. */
  modelFlags?: string[];
  /** The flag that caps what one run of it may spend, in dollars. */
  budgetFlag?: string;
  /** What it writes in the home folder, which a sandbox must leave writable. A folder ends in a slash. */
  state: string[];
  /** The variable that logs it in on a CI runner. */
  keyVariable?: string;
  traps?: Trap[];
}

const STREAM_JSON = ["--output-format", "stream-json"];
const LOGIN_SHELL: Trap = {
  when: "always",
  warning: "This agent runs commands in a login shell, whose PATH must hold your project's tools.",
};

/** In order of preference as the default. */
export const AGENTS: readonly Agent[] = [
  {
    name: "claude",
    label: "Claude Code",
    runner: {
      command: "claude",
      args: ["-p", "{PROMPT}", "--dangerously-skip-permissions", ...STREAM_JSON, "--verbose"],
    },
    memoryFile: "CLAUDE.md",
    install: "npm install -g --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code",
    login: "run claude auth login, or set ANTHROPIC_API_KEY",
    budgetFlag: "--max-budget-usd",
    state: [".claude/", ".claude.json"],
    keyVariable: "ANTHROPIC_API_KEY",
    traps: [
      { when: "root", warning: "claude refuses --dangerously-skip-permissions as root. Run the loop as another user." },
    ],
  },
  {
    name: "copilot",
    label: "GitHub Copilot CLI",
    runner: {
      command: "copilot",
      args: [
        ...["--yolo", "--prompt", "{PROMPT}", "--no-ask-user", "--output-format", "json"],
        ...["--usage-output-file", ".ralph/runs/usage.json"],
      ],
    },
    memoryFile: "AGENTS.md",
    install: "npm install -g @github/copilot",
    login: "run copilot login",
    state: [".copilot/"],
    keyVariable: "COPILOT_GITHUB_TOKEN",
  },
  {
    name: "gemini",
    label: "Gemini CLI",
    runner: { command: "gemini", args: ["-p", "{PROMPT}", "--yolo", "--skip-trust", ...STREAM_JSON] },
    memoryFile: "GEMINI.md",
    install: "npm install -g @google/gemini-cli",
    login: "set GEMINI_API_KEY, or start gemini and sign in if your Google account is still eligible",
    state: [".gemini/"],
    keyVariable: "GEMINI_API_KEY",
    traps: [{ when: "always", warning: "gemini commits with git hooks off, so put what they do among the checks." }],
  },
  {
    name: "codex",
    label: "Codex CLI",
    runner: { command: "codex", args: ["exec", "--dangerously-bypass-approvals-and-sandbox", "--json", "{PROMPT}"] },
    memoryFile: "AGENTS.md",
    install: "npm install -g @openai/codex",
    login: "run codex login",
    state: [".codex/"],
    keyVariable: "CODEX_API_KEY",
    traps: [LOGIN_SHELL],
  },
  {
    name: "opencode",
    label: "opencode",
    // opencode adds quotes to a prompt that comes as an argument.
    runner: { command: "opencode", args: ["run", "--auto", "--format", "json"], stdin: true },
    memoryFile: "AGENTS.md",
    install: "npm install -g opencode-ai",
    login: "run opencode auth login",
    state: [".config/opencode/", ".local/share/opencode/", ".local/state/opencode/"],
    keyVariable: "ANTHROPIC_API_KEY",
    traps: [
      { when: "always", warning: "With no login, opencode sends the prompt to its own hosted model." },
      { when: "always", warning: "At a usage limit opencode waits in silence, so an attempt may end as a timeout." },
      { when: "model-without-provider", warning: "opencode wants its model as provider/model." },
    ],
  },
  {
    name: "continue",
    label: "Continue CLI",
    runner: { command: "cn", args: ["-p", "{PROMPT}", "--auto"] },
    memoryFile: "AGENTS.md",
    install: "npm install -g @continuedev/cli",
    login: "check the API key in ~/.continue/config.yaml",
    state: [".continue/"],
    traps: [
      { when: "model", warning: "cn ignores --model. Choose the model in ~/.continue/config.yaml." },
      LOGIN_SHELL,
    ],
  },
  {
    name: "pi",
    label: "Pi",
    // It asks no permission for a tool. Without --approve it would skip the project's .pi/ and skills.
    runner: { command: "pi", args: ["--mode", "json", "--approve", "{PROMPT}"] },
    memoryFile: "AGENTS.md",
    install: "npm install -g --ignore-scripts @earendil-works/pi-coding-agent",
    login: "run pi auth login PROVIDER, or set that provider's API key",
    state: [".pi/"],
    keyVariable: "ANTHROPIC_API_KEY",
  },
  {
    name: "amp",
    label: "Amp",
    runner: { command: "amp", args: ["--dangerously-allow-all", "--stream-json", "-x", "{PROMPT}"] },
    memoryFile: "AGENTS.md",
    install: "npm install -g @ampcode/cli",
    login: "run amp login",
    state: [".config/amp/", ".local/share/amp/", ".local/state/amp/"],
    keyVariable: "AMP_API_KEY",
    // Its -m is --mode.
    modelFlags: ["--model"],
    traps: [{ when: "model", warning: "amp wants its model as provider:model." }],
  },
  {
    name: "droid",
    label: "Factory Droid",
    // At any level of --auto, a command that droid finds too risky ends its run.
    runner: { command: "droid", args: ["exec", "--skip-permissions-unsafe", ...STREAM_JSON, "-f", "{PROMPT_FILE}"] },
    memoryFile: "AGENTS.md",
    install: "npm install -g @factory/cli",
    login: "start droid and sign in, or set FACTORY_API_KEY",
    state: [".factory/"],
    keyVariable: "FACTORY_API_KEY",
  },
  {
    name: "cursor",
    label: "Cursor CLI",
    runner: { command: "cursor-agent", args: ["-p", "--force", "--trust", ...STREAM_JSON, "{PROMPT}"] },
    memoryFile: "AGENTS.md",
    install: "see https://cursor.com/cli (the npm package named cursor-agent is unrelated)",
    login: "run cursor-agent login",
    state: [".cursor/"],
    keyVariable: "CURSOR_API_KEY",
  },
];
