// A capture has one line for each that a real CLI printed: "out", "err" or "usage" (its usage file), and last "exit".
// `npm run test:agents -- --record` writes them.
import { readdirSync, readFileSync } from "node:fs";

const FOLDER = new URL("captures/", import.meta.url);
const REDIRECTS = { out: "", err: ">&2", usage: ">.ralph/runs/usage.json" };

/** The names of the captures of these situations, such as claude.bad-key. */
export function capturesOf(...situations) {
  const names = readdirSync(FOLDER).map((file) => file.replace(/\.txt$/, ""));
  return names.filter((name) => situations.includes(name.split(".")[1])).sort();
}

export function linesOf(name) {
  const lines = readFileSync(new URL(`${name}.txt`, FOLDER), "utf8")
    .trimEnd()
    .split("\n");
  return lines.map((line) => line.match(/^(\w+) (.*)/).slice(1));
}

export function print(text) {
  return `printf '%s\\n' '${text.replaceAll("'", "'\\''")}'`;
}

/** A move for the scripted agent that prints what the CLI did, and exits as it did, but names no time to wait for. */
export function replay(name) {
  return linesOf(name)
    .map(([stream, text]) => (stream === "exit" ? `exit ${text}` : `${print(text)} ${REDIRECTS[stream]}`))
    .join("\n")
    .replace(/resets|retry after|try again in/gi, "back");
}
