import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { BRANCH, createLoop } from "./loop.ts";
import { until } from "./sandbox.ts";
import { PROJECT_ROOT } from "./tools.ts";

/** The bundle, where the test run has made one. The install tests and the demo use the bin itself. */
export const BIN = process.env.RALPH_TEST_BIN ?? join(PROJECT_ROOT, "cli", "plop-ralph.mjs");

/** A process that lives for seconds gains nothing from the optimizer, and starts git sooner with a small heap. */
const SHORT_LIVED = ["--no-opt", "--max-semi-space-size=1"];

/** More words for the moves. `$ID` is the story, and `$CALL` counts the calls for that story in that role. */
const VOCABULARY = `
answer() { sed -e "s/null/$1/" -e "s/\\"evidence\\": \\"\\"/\\"evidence\\": \\"$2\\"/" "$RALPH_VERDICT" >"$RALPH_VERDICT.new" && mv "$RALPH_VERDICT.new" "$RALPH_VERDICT"; }
approve() { answer true "I ran it"; }
reject() { answer false "\${1:-It is a stub}"; }
pause() { signal "at-\${1:-$ID}"; await "go-\${1:-$ID}"; }
has_landed() { [ -n "$(git -C "$STAGE/../repo" rev-list --grep="Ralph-Story: $1" ${BRANCH})" ]; }
landed() { wait_until "$1 to land" has_landed "$1"; }
`;

/** What a call was given is kept under `<role>-<story>-<call>`, and its move is the one of that name, or the last. */
const AGENT = `ID=\${RALPH_STORY_ID:-all}; ROLE=\${RALPH_ROLE:-build}
echo "$ROLE $ID \${0##*/}" >>"$STAGE/log"; CALL=$(grep -c "^$ROLE $ID " "$STAGE/log"); NAME=$ROLE-$ID-$CALL
printf '%s\\0' "$@" >"$STAGE/$NAME.args"; cp "$RALPH_BRIEF" "$STAGE/$NAME.brief"; [ -z "$RALPH_VERDICT" ] || cp "$RALPH_VERDICT" "$STAGE/$NAME.form"; env >"$STAGE/$NAME.env"
. "$STAGE/vocabulary"
for move in "$NAME" "$ROLE-$ID-last" "$ROLE-any-$CALL" "$ROLE-any-last"; do
  if [ -e "$STAGE/moves/$move" ]; then . "$STAGE/moves/$move"; exit; fi
done`;

/**
 * A scaffolded repo for `plop-ralph run`, with the options of `createLoop`. The review is off unless `loop` asks for it.
 * `builds` and `reviews` are a list of moves for every story, or such lists by story id. The last move repeats.
 */
export function createRun(
  context,
  { builds, reviews, plans, accepts, host = "js", loop, tools = [], ...options } = {},
) {
  const night = createLoop(context, host, {
    ...options,
    tools: ["node", ...tools],
    loop: { review: "never", ...loop },
  });
  const { stage, staged } = night;
  fs.mkdirSync(join(stage, "moves"));
  fs.writeFileSync(join(stage, "log"), "");
  fs.appendFileSync(join(stage, "vocabulary"), VOCABULARY);
  night.addProgram("agent", AGENT);
  night.env.RALPH_LANES_DIR = join(night.top, "lanes");

  const play = (role, moves) => {
    for (const [id, list] of Object.entries(Array.isArray(moves) ? { any: moves } : moves)) {
      for (const [index, move] of list.entries())
        fs.writeFileSync(join(stage, "moves", `${role}-${id}-${index + 1}`), move);
      fs.writeFileSync(join(stage, "moves", `${role}-${id}-last`), list.at(-1));
    }
  };
  for (const [role, ...all] of [
    ["build", ["finish"], builds],
    ["review", ["approve"], reviews],
    ["accept", ["approve"], accepts],
    ["plan", plans],
  ]) {
    for (const moves of all.filter(Boolean)) play(role, moves);
  }

  const startBin = (args, spawnOptions) => night.start("node", [...SHORT_LIVED, BIN, ...args], spawnOptions);
  const log = () => staged("log").split("\n").filter(Boolean);
  return Object.assign(night, {
    play,
    startBin,
    /** Runs any command of the bin to its end. */
    cli: (...args) => startBin(args).finished,
    json: async (...args) => JSON.parse((await startBin([...args, "--json"]).finished).stdout),
    /** Starts `run`, and waits until each of these names has reached `pause`. */
    async startUntil(names, ...args) {
      const started = startBin(["run", ...args]);
      await night.reached(started, ...names);
      return started;
    },
    reached: (started, ...names) =>
      until(() => {
        if (started.child.exitCode !== null) throw new Error(`The run ended first:\n${started.seen()}`);
        return names.every((name) => fs.existsSync(join(stage, `at-${name}`)));
      }, `a pause of ${names}`),
    release: (...names) => names.map((name) => fs.writeFileSync(join(stage, `go-${name}`), "")),
    async crash({ child }) {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
    /** Each call of an agent, as "<role> <story> <program>". */
    log,
    callsOf: (role, id = "") => log().filter((line) => line.startsWith(`${role} ${id}`)).length,
    given: (name) => staged(`${name}.brief`),
    argsGiven: (name) => staged(`${name}.args`).split("\0").slice(0, -1),
    envGiven: (name) =>
      Object.fromEntries(
        staged(`${name}.env`)
          .split("\n")
          .map((line) => line.split(/=(.*)/s, 2)),
      ),
    /** The whole paths of the lanes that exist. */
    lanes: () => globSync("*/*-[0-9]", { cwd: night.env.RALPH_LANES_DIR, onlyDirectories: true, absolute: true }),
    /** Runs a shell line in the checkout, and fails if it does. */
    async sh(line, options) {
      const { code, output, stdout } = await night.run("sh", ["-ec", line], options);
      if (code !== 0) throw new Error(`${line} exited ${code}:\n${output}`);
      return stdout.trim();
    },
    /** Commits what is there, and gives the repo an origin. Gives a git for that. */
    addRemote() {
      night.commitAll("Scaffold");
      night.git("clone", "-q", "--bare", ".", "../remote.git");
      night.git("remote", "add", "origin", `file://${night.top}/remote.git`);
      return (...args) => night.git("-C", "../remote.git", ...args);
    },
    atTip: (file) => night.git("show", `${BRANCH}:${file}`),
    filesAtTip: () =>
      night
        .git("ls-tree", "-r", "--name-only", BRANCH)
        .split("\n")
        .filter((file) => !/^(\.ralph\/|\.gitignore|prd.json|check.sh)/.test(file)),
    statusesAtTip: () => JSON.parse(night.atTip("prd.json")).userStories.map(({ status }) => status),
    /** The stories in the order in which they landed. */
    landed: (revision = BRANCH) =>
      night
        .git("log", "--reverse", "--format=%(trailers:key=Ralph-Story,valueonly)", revision)
        .split("\n")
        .filter(Boolean),
    outcomesOf: (id) =>
      night
        .events("iteration")
        .filter(({ story }) => story === id)
        .map(({ outcome }) => outcome),
  });
}

export function sawText(started, text) {
  return until(() => {
    if (started.seen().includes(text)) return true;
    if (started.child.exitCode !== null) throw new Error(`The run ended without "${text}":\n${started.seen()}`);
    return false;
  }, `"${text}"`);
}
