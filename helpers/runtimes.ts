export type RuntimeName = "sh" | "ts" | "js" | "py";

/** A program that a runtime needs on PATH. Any one of `anyOf` will do. */
export interface Requirement {
  anyOf: string[];
  install: string;
}

export interface Runtime {
  name: RuntimeName;
  label: string;
  /** Relative to the repo root. */
  driver: string;
  requires: Requirement[];
  /** Ways to start the driver, and to check that prd.json parses. The first whose program is on PATH is used. */
  runCommands: [string, ...string[]];
  validityChecks: [string, ...string[]];
}

const PARSE_IN_JS = `"JSON.parse(require('fs').readFileSync('prd.json','utf8'))"`;
const PARSE_IN_PYTHON = `"import json; json.load(open('prd.json'))"`;

/** In order of preference as the default. */
export const RUNTIMES: readonly Runtime[] = [
  {
    name: "js",
    label: "Node 18 or later",
    driver: ".ralph/ralph.js",
    requires: [{ anyOf: ["node"], install: "see https://nodejs.org" }],
    runCommands: ["node .ralph/ralph.js"],
    validityChecks: [`node -e ${PARSE_IN_JS}`],
  },
  {
    name: "ts",
    label: "Bun",
    driver: ".ralph/ralph.ts",
    requires: [{ anyOf: ["bun"], install: "npm install -g bun" }],
    runCommands: ["bun run .ralph/ralph.ts"],
    validityChecks: [`bun -e ${PARSE_IN_JS}`],
  },
  {
    name: "py",
    label: "Python 3.11 or later",
    driver: ".ralph/ralph.py",
    requires: [{ anyOf: ["uv", "python3", "python"], install: "see https://docs.astral.sh/uv or https://python.org" }],
    runCommands: ["uv run .ralph/ralph.py", "python .ralph/ralph.py", "python3 .ralph/ralph.py"],
    validityChecks: [
      `python -c ${PARSE_IN_PYTHON}`,
      `python3 -c ${PARSE_IN_PYTHON}`,
      `uv run --no-project python -c ${PARSE_IN_PYTHON}`,
    ],
  },
  {
    name: "sh",
    label: "bash and jq",
    driver: ".ralph/ralph.sh",
    requires: [
      { anyOf: ["bash"], install: "on Windows, use Git Bash or WSL" },
      { anyOf: ["jq"], install: "brew install jq, apt install jq or winget install jqlang.jq" },
    ],
    runCommands: ["bash .ralph/ralph.sh"],
    validityChecks: ["jq empty prd.json"],
  },
];

/** The first command whose program is on PATH, or else the first. */
export function firstAvailable(commands: [string, ...string[]], isOnPath: (program: string) => boolean): string {
  return commands.find((command) => isOnPath(command.slice(0, command.indexOf(" ")))) ?? commands[0];
}
