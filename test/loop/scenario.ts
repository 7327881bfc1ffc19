import { constants } from "node:os";
import { describe, expect, test } from "vitest";
import { createLoop, HOSTS, RUNTIMES } from "../support/loop.ts";

/**
 * One row of the table of nights. It is played on every runtime, and all must leave the same record behind.
 * `everyHost` adds Node 18, uv and the oldest bash. `ownWords` is for output that quotes the runtime or the system.
 */
export function scenario(name, { everyHost, ownWords, linuxOnly, ...options }, play) {
  describe.concurrent(name, () => {
    const records = [];
    for (const host of everyHost ? Object.keys(HOSTS) : RUNTIMES) {
      test(`on ${host}`, async (context) => {
        if (linuxOnly && process.platform !== "linux") context.skip("this night needs Linux");
        const night = createLoop(context, host, options);
        await play(night);
        expect(night.survivors()).toEqual([]);
        const record = recordOf(night, ownWords);
        records.push({ host, record });
        const [first] = records;
        expect(record, `${host} differs from ${first.host}`).toEqual(first.record);
      });
    }
  });
}

/** Exit codes, prd.json, git history, the journal, the briefs and the output, with times and hashes evened out. */
function recordOf(night, ownWords) {
  const isRepo = night.exists(".git");
  const history = ["log", "--first-parent", "--format=%s %an", "--name-status", "--no-renames"];
  const refs = isRepo ? night.git("for-each-ref", "--format=%(refname)").split("\n").filter(Boolean) : [];
  const record = {
    // uv turns its child's death by a signal into an exit code.
    exits: night.results.map(({ code, signal }) => code ?? 128 + constants.signals[signal]),
    prd: night.exists("prd.json") && night.read("prd.json"),
    history: refs
      .map((ref) => `${ref}\n${evenOut(night.git(...history, ref, "--"), night)}`)
      .map((text) => evenOut(text, night))
      .sort(),
    status: isRepo && night.git("status", "--porcelain", "--branch", "-uall"),
    journal: night.journal().map((event) => evenEvent(event, ownWords)),
    briefs: Array.from({ length: night.calls() }, (_, index) => night.briefOf(index + 1)),
    output: ownWords ? [] : night.results.map(({ stdout, stderr }) => [stdout.split("\n"), stderr.split("\n")]),
  };
  return JSON.parse(JSON.stringify(record), (_, value) => (typeof value === "string" ? evenOut(value, night) : value));
}

function evenEvent(event, ownWords) {
  const timeless = (timed) => ({ ...timed, seconds: typeof timed.seconds });
  return {
    ...(event.event === "wait" ? event : timeless(event)),
    runtime: typeof event.runtime,
    checks: event.checks?.map(timeless),
    ...(ownWords && { message: undefined, tail: undefined }),
  };
}

function evenOut(text, night) {
  return text
    .toWellFormed()
    .replaceAll(night.top, "<top>")
    .replace(/(node|bun run|uv run|python3|bash) \.ralph\/ralph\.\w+/g, "<ralph>")
    .replace(/ralph\.(js|ts|py|sh)\b/g, "ralph.*")
    .replace(/\d{8}-\d{6}-\d+/g, "<run>")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, "<time>")
    .replace(/\b([0-9a-f]{40}|[0-9a-f]{7})\b/g, "<commit>")
    .replace(/\b(\d+m )?\d+s\b/g, "<seconds>")
    .replace(/pid \d+/g, "pid <pid>");
}

export function expectExit(result, code, ...words) {
  expect(result.code, result.output).toBe(code);
  for (const word of words) expect(result.output).toContain(word);
}

/** The loop left nothing uncommitted, and no lock. */
export function expectClean(night) {
  expect(night.git("status", "--porcelain", "-uall")).toBe("");
  expect(night.exists(".ralph/.lock")).toBe(false);
}
