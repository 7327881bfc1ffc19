import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findTool, PROJECT_ROOT, requireTools } from "../support/tools.ts";
import { CORE_CASES } from "./core-cases.ts";

// Bash has no fractions, so it holds these fields under another name and in a smaller unit.
const SCALED = {
  retrySeconds: ["retry_micros", 1e6],
  maxWaitSeconds: ["max_wait_micros", 1e6],
  waitedSeconds: ["waited_micros", 1e6],
  budgetUsd: ["budget_cost", 1e8],
  costUsd: ["cost", 1e8],
};

const snakeCase = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const asText = (value) => (value === false ? "" : String(value ?? ""));
const quote = (value) => `'${asText(value).replaceAll("'", "'\\''")}'`;

/** An object, with those inside it, as NAME=VALUE words. */
function asRecord(fields) {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value?.constructor === Object) return asRecord(value);
    if (name in SCALED) return `${SCALED[name][0]}=${Math.round(value * SCALED[name][1])}`;
    return `${snakeCase(name)}=${asText(value)}`;
  });
}

const call = (name, ...args) =>
  [name, ...args.flatMap((arg) => (arg?.constructor === Object ? asRecord(arg) : [arg])).map(quote)].join(" ");
const givingText = (command) => `${command}; found=("$REPLY")`;
const predicate = (name) => ({
  script: (...args) => `found=(''); ${call(name, ...args)} && found=(true)`,
  words: (holds) => [asText(holds)],
});

/** For each function: the bash that leaves its answer in `found`, and the words that stand for a result. */
const FUNCTIONS = {
  decide: { script: (situation) => givingText(call("decide", situation)), words: (decision) => [decision] },
  countIteration: {
    script: (tally, outcome, blocked, advanced) => call("count_iteration", outcome, blocked, advanced, tally),
    words: asRecord,
  },
  decideRetry: {
    script: (...args) => call("decide_retry", ...args),
    words: ({ kind, seconds, reason }) => [kind, reason ?? String(seconds * 1e6)],
  },
  verdict: {
    script: ({ failedCheck, ...facts }) =>
      failedCheck
        ? `${call("describe_failure", failedCheck.command, failedCheck.exitCode)}; ${call("verdict", facts)} check_failure="$REPLY"`
        : call("verdict", facts),
    words: ({ outcome, reason }) => [outcome, reason],
  },
  blame: { script: (symptoms) => givingText(call("blame", symptoms)), words: (fault) => [asText(fault)] },
  secondsUntilReset: {
    script: (...args) => givingText(call("seconds_until_reset", ...args)),
    words: (seconds) => [asText(seconds)],
  },
  namesStory: predicate("names_story"),
  isSessionFile: predicate("is_session_file"),
};

const DEFINITIONS = readFileSync(join(PROJECT_ROOT, "templates/ralph/ralph.sh"), "utf8").replace(
  /\nmain "\$@"\n$/,
  "\n",
);
// A function that read one of its fields from outside its arguments would get this.
const DECOYS = ["all_passed", "stop_requested", "budget_cost", "budget_tokens", "named_fault", "uncommitted", "fault"];
const answers = new Map();

/** One bash plays all the rows of a function, with the system's jq. */
function answersOf(name) {
  if (!answers.has(name)) {
    const rows = CORE_CASES[name].map(
      ([, args]) => `${FUNCTIONS[name].script(...args)}; printf '%s\\0' "\${found[@]}"; echo`,
    );
    const input = [DEFINITIONS, ...DECOYS.map((field) => `${field}=-1`), ...rows].join("\n");
    const lines = execFileSync(findTool("bash"), [], { input, encoding: "utf8" }).split("\n");
    answers.set(
      name,
      lines.map((line) => line.split("\0").slice(0, -1)),
    );
  }
  return answers.get(name);
}

describe.for(Object.keys(CORE_CASES))("%s in bash", (name) => {
  test.for(CORE_CASES[name].map(([title, , result], index) => [title, result, index]))(
    "%s",
    ([, result, index], context) => {
      requireTools(context, "bash", "jq");
      expect(answersOf(name)[index]).toEqual(FUNCTIONS[name].words(result));
    },
  );
});
