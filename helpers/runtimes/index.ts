import { OLD_VALIDITY_CHECKS } from "../migrations/validity-checks.ts";

export type RuntimeName = "sh" | "ts" | "js" | "py";

/** A program that a runtime needs on PATH. */
export interface Requirement {
  program: string;
  /** The oldest version that works, where an older one is often installed. */
  oldest?: string;
  install: string;
}

export interface Runtime {
  name: RuntimeName;
  label: string;
  /** Relative to the repo root. */
  driver: string;
  requires: Requirement[];
  /** How the prompt and the runbook start the driver, on every machine. */
  command: string;
  /** Ways for a person to start it. The first whose program is on PATH is printed. */
  runCommands: [string, ...string[]];
  /** The prompt's first check, which shows that prd.json parses. */
  validityCheck: string;
}

const PARSE_IN_JS = `"JSON.parse(require('fs').readFileSync('prd.json','utf8'))"`;

/** In order of preference as the default. */
export const RUNTIMES: readonly Runtime[] = [
  {
    name: "js",
    label: "Node 18 or later",
    driver: ".ralph/ralph.js",
    requires: [{ program: "node", install: "see https://nodejs.org" }],
    command: "node .ralph/ralph.js",
    runCommands: ["node .ralph/ralph.js"],
    validityCheck: `node -e ${PARSE_IN_JS}`,
  },
  {
    name: "ts",
    label: "Bun",
    driver: ".ralph/ralph.ts",
    requires: [{ program: "bun", install: "npm install -g bun" }],
    command: "bun run .ralph/ralph.ts",
    runCommands: ["bun run .ralph/ralph.ts"],
    validityCheck: `bun -e ${PARSE_IN_JS}`,
  },
  {
    name: "py",
    label: "Python 3.11 or later",
    driver: ".ralph/ralph.py",
    // uv can start the driver, but the agent calls python3 itself.
    requires: [{ program: "python3", oldest: "3.11", install: "see https://python.org" }],
    command: "python3 .ralph/ralph.py",
    runCommands: ["uv run .ralph/ralph.py", "python3 .ralph/ralph.py", "python .ralph/ralph.py"],
    validityCheck: `python3 -c "import json; json.load(open('prd.json','rb'))"`,
  },
  {
    name: "sh",
    label: "bash and jq",
    driver: ".ralph/ralph.sh",
    requires: [
      { program: "bash", install: "on Windows, use Git Bash or WSL" },
      { program: "jq", install: "brew install jq, apt install jq or winget install jqlang.jq" },
    ],
    command: "bash .ralph/ralph.sh",
    runCommands: ["bash .ralph/ralph.sh"],
    validityCheck: "jq empty prd.json",
  },
];

/** Every bullet that is a validity check, and so none of the project's own checks. */
export const VALIDITY_CHECKS = [...RUNTIMES.map(({ validityCheck }) => validityCheck), ...OLD_VALIDITY_CHECKS];

export function runtimeNamed(name: RuntimeName): Runtime {
  return RUNTIMES.find((runtime) => runtime.name === name) as Runtime;
}

/** The first command whose program is on PATH, or else the first. */
export function firstAvailable(commands: [string, ...string[]], isOnPath: (program: string) => boolean): string {
  return commands.find((command) => isOnPath(command.slice(0, command.indexOf(" ")))) ?? commands[0];
}

/** Only our drivers have `mark`, and each of them names the package in its opening comment. */
export function hasMarkCommand(driver: string): boolean {
  return driver.includes("plop-pack-ralph");
}
