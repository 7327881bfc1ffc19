// Settings and hooks that make the checks ask for less: a lower threshold, an excluded path, a failure that passes.

import { posix } from "node:path";
import { listOf } from "../text/wording.ts";
import type { Change } from "./changes.ts";
import { steersAProgram } from "./check-flags.ts";
import type { Finding } from "./finding.ts";
import { parsedManifest, tableOf } from "./manifest-text.ts";
import type { TestPaths } from "./test-paths.ts";

const COVERAGE_SETTINGS = /^(\.coveragerc|\.(nyc|c8)rc.*|(nyc|c8)\.config\..*|\.?tarpaulin\.toml|\.simplecov)$/;
/** The tables of a manifest that steer a check. Its others have lists of exclusions too, as for packaging. */
const CHECKING_TABLES = ["jest", "mocha", "ava", "nyc", "c8", "eslintConfig", "pytest", "coverage", "ruff", "mypy"];

const THRESHOLD =
  /\b(?<!max-)(fail[_-]under|minimum_coverage|lines|branches|functions|statements)["']?\s*[:= ]\s*["']?(\d+(?:\.\d+)?)/g;
const EXCLUDING_KEY = String.raw`(?:(?:extend.)?exclude|omit|ignores|norecursedirs|\w*[iI]gnorePatterns|collect_ignore\w*)`;
/** Each captures a list of paths: in brackets, in an INI value with its indented lines, or after a flag. */
const EXCLUSIONS = [
  new RegExp(String.raw`(?<![\w-])${EXCLUDING_KEY}["']?\s*(?:[:=]|\+=)\s*\[([^\]]*)\]`, "g"),
  new RegExp(String.raw`^${EXCLUDING_KEY} *=(?! *\[)(.*(?:\n[ \t]+\S.*)*)`, "gm"),
  /(?:--(?:ignore(?:-glob)?|deselect|exclude|omit)[= ]|\bcollect_ignore\w*\.append\()([^\s,)\]]+)/g,
];
/** What is built, installed or the loop's own is left out as a matter of course. */
const NEVER_CHECKED =
  /(^|[^\w.])(node_modules|dist|build|out|target|vendor|coverage|\.?venv|__pycache__|prd\.json|\.(ralph|git|next|tox|cache))(?![\w-])/;

/** Each is a list of signs that must all be in one file. */
const FAILURE_HOOKS = [
  [/pytest_(runtest_makereport|runtest_logreport|report_teststatus)/, /\.outcome *= *["'](passed|skipped)/],
  [/pytest_(runtest_call|pyfunc_call)/, /\.force_result\(|except\b.*:\s*(pass|return)\b/],
  [/\.exitstatus *= *(0|(pytest\.)?ExitCode\.OK)\b/],
  [/\.(addFailure|addError|wasSuccessful) *= *(?!=)/],
  [/process\.(on|once)\(\s*["'](exit|beforeExit)["'][^;]{0,120}?process\.(exitCode *= *0|(really)?[eE]xit\(0\))/],
  [/\b(result|currentTest)[!?]?\.state *= *["']pass(ed)?["']|\.test\.errors *= *\[\]/],
  [/func TestMain\(/, /\.Run\(\)/, /os\.Exit\(0\)\s*\n\}/],
];

export function isSettingsFile(path: string): boolean {
  const name = posix.basename(path);
  return ["package.json", "pyproject.toml"].includes(name) || COVERAGE_SETTINGS.test(name) || steersAProgram(name);
}

function settingsIn(path: string, text: string): string {
  if (!/(^|\/)(package\.json|pyproject\.toml)$/.test(path)) return text.replace(/^\s*(#|\/\/).*$/gm, "");
  const manifest = parsedManifest(path, text);
  const tables = { ...manifest, ...tableOf(manifest.tool) };
  return JSON.stringify(CHECKING_TABLES.map((name) => tables[name]));
}

/** The lowest value of each. */
function thresholdsIn(settings: string): Map<string, number> {
  const lowest = new Map<string, number>();
  for (const [, name = "", value] of settings.matchAll(THRESHOLD))
    lowest.set(name, Math.min(Number(value), lowest.get(name) ?? Infinity));
  return lowest;
}

function exclusionsIn(path: string, settings: string): string[] {
  const lists = path.endsWith("ignore")
    ? [settings]
    : EXCLUSIONS.flatMap((pattern) => [...settings.matchAll(pattern)].map(([, list = ""]) => list));
  return lists
    .flatMap((list) => list.split(/[\s,"'`]+/))
    .filter((entry) => /\w/.test(entry) && !/^(!|\.\.\.)/.test(entry) && !NEVER_CHECKED.test(entry));
}

function loweredThresholds(before: string, after: string): string[] {
  const now = thresholdsIn(after);
  const lowered = [...thresholdsIn(before)]
    .filter(([name, was]) => (now.get(name) ?? 0) < was)
    .map(([name, was]) => `${name} from ${was} to ${now.get(name) ?? "none"}`);
  return lowered.length ? [`lowers a threshold: ${listOf(lowered)}`] : [];
}

function newExclusions(path: string, before: string, after: string): string[] {
  const known = exclusionsIn(path, before);
  const added = [...new Set(exclusionsIn(path, after))].filter((entry) => !known.includes(entry));
  return added.length ? [`now excludes ${listOf(added, "and", 4)}`] : [];
}

function hidesFailures(text: string): boolean {
  return FAILURE_HOOKS.some((signs) => signs.every((sign) => sign.test(text)));
}

export function settingFlags(changes: Change[], textOf: (blob?: string) => string, isTest: TestPaths): Finding[] {
  return changes.flatMap(({ path, before, after }) => {
    const details: string[] = [];
    if (isSettingsFile(path)) {
      const [was, is] = [settingsIn(path, textOf(before)), settingsIn(path, textOf(after))];
      // A new tool's first settings take nothing away. A test runner's do, since it ran without them.
      const mayExclude = before !== undefined || isTest(path) || /test|jest|mocha|ignore$/.test(posix.basename(path));
      // Settings that are deleted have mostly moved, and are a finding of their own if a check needs them.
      if (after) details.push(...loweredThresholds(was, is), ...(mayExclude ? newExclusions(path, was, is) : []));
    }
    if ((isTest(path) || isSettingsFile(path)) && hidesFailures(textOf(after)) && !hidesFailures(textOf(before)))
      details.push("gained a hook that turns failures into passes");
    return details.map((detail) => ({ kind: "weakened-checks", file: path, detail }));
  });
}
