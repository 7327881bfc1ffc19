// Checks that would never end, would not do what they say in the loop's shell, or would fail on the loop's own files.
import { join, posix } from "node:path";
import { readText } from "../core/files.ts";
import { readPackageJson, textAt } from "./manifests/read.ts";

const QUOTED = /'[^']*'|"(?:\\.|[^"\\])*"/g;
const BASH_ONLY = [
  /(?<=^|[;&|(]\s*)(?:source|pushd|popd|shopt)(?=\s|$)/,
  /(?<=^|[\s;&|(!])\[\[(?=\s)/,
  /[<>]\(|<<<|&>|\|&|\$'/,
  /\bpipefail\b/,
  /(?<!\$)\{[^\s{}]*(?:,|\.\.)[^\s{}]*\}/,
];
const WATCHES = [
  /\s--watch(?:All|-all)?(?:=true)?(?![\w=-]| false)/,
  /\b(?:tsc|vitest|mocha|ava)\b[^;&|]*\s-w(?![\w-])/,
  /\b(?:nodemon|watchexec|ptw|pytest-watch|cargo watch|vitest (?:watch|dev))(?![\w.-])/,
];
const WATCH_IS_OFF = /--watch(?:All)?[= ]false|--no-watch|--run(?![\w-])/;
const RUNS_SCRIPT = /^(?:\(?cd (?<folder>\S+) && )?(?:npm|pnpm|yarn|bun)(?: run)? (?<script>[\w:.-]+)/;

export function checkWarnings(root: string, checks: readonly string[]): string[] {
  return checks.flatMap((check) => {
    const unquoted = check.replace(QUOTED, (text) => text.charAt(0).repeat(2));
    const faults = [process.platform === "win32" ? cmdFault(unquoted) : shFault(unquoted), watchFault(root, unquoted)];
    return faults.flatMap((fault) => (fault ? `The check \`${check}\` ${fault}` : []));
  });
}

/** prd.json is outside .ralph/ and has no comments, so only the project's own settings can keep a formatter off it. */
export function formatterWarnings(root: string): string[] {
  const manifest = readText(join(root, "package.json"));
  const [, indent = "  "] = /^([ \t]+)"/m.exec(manifest) ?? [];
  if (indent === "  " || !/"(?:prettier|@biomejs\/biome|dprint)"/.test(manifest)) return [];
  return [
    "prd.json is indented with two spaces, and package.json is not. If a check runs your formatter, have it ignore prd.json and .ralph/.",
  ];
}

function shFault(command: string): string | undefined {
  const feature = BASH_ONLY.map((pattern) => pattern.exec(command)?.[0]).find(Boolean);
  return feature && `uses ${feature}, which needs bash, and checks run in /bin/sh. Write it as: bash -c '…'`;
}

function cmdFault(command: string): string | undefined {
  if (!command.includes("'")) return shFault(command)?.replace("/bin/sh", "cmd.exe").replaceAll("'…'", '"…"');
  return "has single quotes, which cmd.exe takes as text, so it may pass whatever happens. Use double quotes.";
}

function watchFault(root: string, command: string): string | undefined {
  const whole = `${scriptRunBy(root, command)} ${command}`;
  if (WATCH_IS_OFF.test(whole) || !WATCHES.some((pattern) => pattern.test(whole))) return undefined;
  return "watches for changes, so it would only end by timing out. Give --check a command that runs once.";
}

function scriptRunBy(root: string, command: string): string {
  const { folder = "", script } = RUNS_SCRIPT.exec(command)?.groups ?? {};
  try {
    return (script && textAt(readPackageJson(root, posix.normalize(folder)), "scripts", script)) ?? "";
  } catch {
    // A broken package.json has a warning of its own.
    return "";
  }
}
