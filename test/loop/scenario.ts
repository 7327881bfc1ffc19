import { once } from "node:events";
import { constants } from "node:os";
import { describe, expect, test } from "vitest";
import { createLoop, HOSTS, RUNTIMES } from "../support/loop.ts";
import { oneOf, sampledOutsideCi } from "../support/sample.ts";
import { claimRecordFile } from "./record-file.ts";

const OTHER_HOSTS = Object.keys(HOSTS).filter((host) => !RUNTIMES.includes(host));

/**
 * One row of the table of nights. Each runtime that plays it must leave the record that is committed in
 * expected/. To write that anew: RALPH_ALL=1 npx vitest run test/loop -t 'on js$' --update
 * `otherHost` adds Node 18, uv or the oldest bash. `ownWords` is for output that quotes the runtime or the system.
 */
export function scenario(name, { otherHost, ownWords, linuxOnly, ...options }, play) {
  const file = claimRecordFile(name);
  describe.concurrent(name, () => {
    for (const host of sampledOutsideCi(name, otherHost ? [...RUNTIMES, oneOf(name, OTHER_HOSTS)] : RUNTIMES)) {
      test(`on ${host}`, async (context) => {
        if (linuxOnly && process.platform !== "linux") context.skip("this night needs Linux");
        const night = createLoop(context, host, options);
        await play(night);
        expect(night.survivors()).toEqual([]);
        await context.expect(recordOf(night, ownWords)).toMatchFileSnapshot(file);
      });
    }
  });
}

/** The stories, git's history, the journal, the briefs and the output, with times and hashes evened out. */
function recordOf(night, ownWords) {
  const sections = [];
  if (night.exists(".git")) {
    const log = ["log", "--first-parent", "--format=%x00%s (%an, %cn):", "--name-status", "--no-renames"];
    const histories = night
      .git("for-each-ref", "--format=%(refname)")
      .split("\n")
      .filter(Boolean)
      .map((ref) => {
        const depth = ref.startsWith("refs/ralph/") ? ["-1"] : [];
        const commits = night.git(...log, ...depth, ref, "--").split("\0");
        return evenOut(`${ref}${commits.map((commit) => commit.replace(/\s+/g, " ").trim()).join("\n  ")}`, night);
      });
    sections.push(["history", ...histories.sort()]);
    sections.push(["status", night.git("status", "--porcelain", "--branch", "-uall")]);
  }
  sections.push(["stories", ...storiesOf(night)]);
  sections.push(["journal", ...night.journal().map((event) => describeEvent(event, ownWords))]);
  sections.push(...briefsOf(night));
  for (const { code, signal, stdout, stderr } of night.results) {
    // uv turns its child's death by a signal into an exit code.
    const heading = `exit ${code ?? 128 + constants.signals[signal]}`;
    sections.push(ownWords ? [heading] : [heading, stdout + stderr.replace(/^(?=.)/gm, "stderr: ")]);
  }
  const text = sections.map(([heading, ...lines]) => `== ${heading}\n${lines.join("\n").trimEnd()}\n`).join("");
  return evenOut(text.replace(/\n+/g, "\n"), night);
}

function storiesOf(night) {
  try {
    return night
      .prd()
      .userStories.map(({ id, status, notes }) => `${id} ${status} ${JSON.stringify(notes) ?? ""}`.trim());
  } catch {
    return ["unreadable"];
  }
}

/** The first brief whole, and of each later one the lines that the one before it lacks. */
function briefsOf(night) {
  const briefs = Array.from({ length: night.calls() }, (_, index) => night.briefOf(index + 1).split("\n"));
  return briefs.map((lines, index) => [
    `brief ${index + 1}`,
    ...lines.filter((line) => !briefs[index - 1]?.includes(line)),
  ]);
}

function describeEvent({ v, event, time, run, branch, runtime, ...fields }, ownWords) {
  expect({ v, time, run }).toEqual({ v: 1, time: expect.stringMatching(/Z$/), run: expect.any(String) });
  const left = ownWords ? ["message", "tail"] : [];
  const evened = JSON.stringify(fields, (key, value) => {
    if (key === "seconds" && event !== "wait") return typeof value;
    if (value?.constructor !== Object) return value;
    const entries = Object.entries(value).filter(([name]) => !left.includes(name));
    return Object.fromEntries(entries.sort(([one], [other]) => (one < other ? -1 : 1)));
  });
  return `${event} on ${branch} ${evened}`;
}

function evenOut(text, night) {
  return text
    .toWellFormed()
    .replace(/\\udc[89a-f]\w/g, "\ufffd")
    .replaceAll("\0", "<nul>")
    .replaceAll(night.top, "<top>")
    .replace(/(node|bun run|uv run|python3|bash) \.ralph\/ralph\.\w+/g, "<ralph>")
    .replace(/ralph\.(js|ts|py|sh)\b/g, "ralph.*")
    .replace(/\d{8}-\d{6}-\d+/g, "<run>")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, "<time>")
    .replace(/\b([0-9a-f]{40}|[0-9a-f]{7})\b/g, "<commit>")
    .replace(/\b(\d+h \d+m|(\d+m )?\d+s)\b/g, "<seconds>")
    .replace(/pid \d+/g, "pid <pid>");
}

/** Kills the driver once its agent or check hangs. */
export async function crash(night) {
  const { child, finished } = await night.launchUntilHanging();
  // Under uv, the child is uv and not the driver.
  process.kill(night.readJson(".ralph/.lock").pid, "SIGKILL");
  await once(child, "exit");
  // What the driver started may hold its output open for as long as the orphaned agent lives.
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  await finished;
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
