// The names and values that a file or a connection string sets, secret or not. This is pure.

import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parseYaml } from "../../import/read/yaml.ts";

export type Assignment = [name: string, value: string];

const NAME = String.raw`(?<name>[\w.-]{1,100})["']?[ \t]*`;
/** Backticks quote a value in .env, unless they hold a shell command. */
const QUOTED = String.raw`"(?<double>(?:[^"\\]|\\.)*)"|'(?<single>[^']*)'|\x60(?![a-z]+ )(?<ticked>[^\x60]*)\x60`;

/** As in .env, .npmrc and .ini, where a value with no quotes is the rest of its line. */
const ON_A_LINE = new RegExp(String.raw`${NAME}[=:][ \t]*(?:${QUOTED}|(?![{[]|//|_authToken)(?<bare>[^\r\n]*))`, "g");

/** What separates a setting from the one before it also ends its value. */
const IN_A_VALUE = [
  String.raw`(?<=[?&])${NAME}=(?<bare>[^&#\s"']+)`, // ?user=a&password=b
  String.raw`(?<=^|;)[ \t]?${NAME}=[ \t]*(?:${QUOTED}|(?<bare>[^;\r\n]+))`, // Server=db;Password=b c;
  String.raw`(?<=^|\s)${NAME}=(?:${QUOTED}|(?<bare>[^;\s]+))`, // export A=a B=b
  String.raw`(?<=[\s{,]["']?)${NAME}[=:][ \t]*(?:${QUOTED})`, // { port: 1, "key": "b" }
].map((source) => new RegExp(source, "g"));

function matchesOf(pattern: RegExp, text: string): Assignment[] {
  return [...text.matchAll(pattern)].map(({ groups = {} }) => {
    const { name = "", double, single, ticked, bare = "" } = groups;
    return [name, double ?? single ?? ticked ?? bare.replace(/\s#.*/, "")];
  });
}

export function assignmentsInValue(value: string): Assignment[] {
  return IN_A_VALUE.flatMap((pattern) => matchesOf(pattern, value));
}

/** Nothing if it has another format, or is not valid. */
function parseData(path: string, text: string): unknown {
  try {
    if (/\.ya?ml$/i.test(path)) return parseYaml(text);
    if (/\.toml$/i.test(path)) return parseToml(text);
    const errors: ParseError[] = [];
    const data: unknown = parseJsonc(text, errors, { allowTrailingComma: true });
    return errors.length ? undefined : data;
  } catch {
    return undefined;
  }
}

function assignmentsInData(name: string, data: unknown): Assignment[] {
  if (Array.isArray(data)) return data.flatMap((item) => assignmentsInData("", item));
  if (typeof data === "object") return Object.entries(data ?? {}).flatMap((entry) => assignmentsInData(...entry));
  if (typeof data !== "string") return [];
  const lines = data
    .trim()
    .split("\n")
    .map((line) => line.trim());
  if (lines.length === 1) return [[name, data]];
  // A block may be a key, a whole file or prose. Only a key has lines with no spaces.
  return [...lines.map((line): Assignment => [/\s/.test(line) ? "" : name, line]), ...matchesOf(ON_A_LINE, data)];
}

export function assignmentsInFile(path: string, text: string): Assignment[] {
  const data = parseData(path, text.replace(/^\ufeff/, ""));
  if (typeof data !== "object" || data === null) return matchesOf(ON_A_LINE, text);
  // A key that was commented out may still be valid.
  const comments = text.match(/(?<=^|\s)(#|\/\/).*/g) ?? [];
  return [...assignmentsInData("", data), ...comments.flatMap((comment) => matchesOf(ON_A_LINE, comment))];
}
