import * as fs from "node:fs";
import { basename, join } from "node:path";
import { formatPrd } from "../../helpers/core/prd.ts";
import { createSandbox, until } from "./sandbox.ts";
import { findTool, PROJECT_ROOT, requireTools } from "./tools.ts";

/** The program in .tools where it is installed, which starts sooner than the system's. */
const preferPinned = (tool) => (findTool(tool) ? tool : basename(tool));

/** Each way to start a driver. The first four are the runtimes; the rest are their oldest or other hosts. */
export const HOSTS = {
  js: { driver: "js", tools: ["node"] },
  ts: { driver: "ts", tools: ["bun"], before: ["run"] },
  py: { driver: "py", tools: [preferPinned("python/python3")] },
  sh: { driver: "sh", tools: ["bash", preferPinned("jq/jq")] },
  node18: { driver: "js", tools: ["node18/node"] },
  // These two keep the system's Python and jq.
  uv: { driver: "py", tools: ["uv", "python3"], before: ["run"], env: { UV_OFFLINE: "1" } },
  bash4: { driver: "sh", tools: ["bash4/bash", "jq"] },
};
export const RUNTIMES = ["js", "ts", "py", "sh"];
export const BRANCH = "ralph/test";
export const GITIGNORE = `# ralph runtime files\n${["progress.txt", ".lock", ".complete", ".commit-failure", ".stop"].map((name) => `.ralph/${name}\n`).join("")}`;

/**
 * The words that a move is written in. A move is a shell script, and the agent plays one each time it is started.
 * A run shrugs off an agent that fails, so `give_up` also leaves a note, and that fails the test.
 */
const VOCABULARY = `
work() { echo "\${2:-work of call $CALL}" >>"\${1:-$RALPH_STORY_ID.txt}"; }
mark() { $RALPH mark "$RALPH_STORY_ID" "$@" >/dev/null; }
commit() { git add -A && git commit -q --allow-empty -m "feat: $RALPH_STORY_ID"; }
finish() { work && mark passed && commit; }
edit() { sed "$2" "$1" >"$STAGE/edited" && cat "$STAGE/edited" >"$1"; }
linger() { sleep 300 & echo $! >>"$STAGE/pids"; }
give_up() { echo "A script gave up waiting for $1." >>"$STAGE/gave-up"; exit 1; }
hang() { echo $$ >>"$STAGE/pids"; linger; : >"$STAGE/hanging"; wait $! && give_up "a signal"; }
wait_until() {
  what=$1 tries=0; shift
  until "$@"; do [ $((tries += 1)) -le "\${MOST_TRIES:-2000}" ] || give_up "$what"; sleep 0.05; done
}
signal() { : >"$STAGE/$1"; }
await() { wait_until "$1" test -e "$STAGE/$1"; }
`;

export function story(number, fields = {}) {
  const id = `US-${String(number).padStart(3, "0")}`;
  const text = {
    title: `Story ${number}`,
    description: `Build part ${number}.`,
    acceptanceCriteria: [`Part ${number} works`],
  };
  return { id, ...text, priority: number, status: "todo", ...fields };
}

export function promptWith(checks) {
  const bullets = ["jq empty prd.json", ...checks].map((command) => `- \`${command}\`\n`).join("");
  return `# Build one story\n\nRead the brief, and note what lasts in AGENTS.md.\n\n## Quality Requirements\n\n${bullets}`;
}

/**
 * A sandbox whose repo has a fresh, uncommitted scaffold and a scripted agent. Its check fails while a file named
 * `broken` exists. `stories` is a count or a list of fields; the last of `moves` repeats.
 */
export function createLoop(context, host, options = {}) {
  const { stories = 1, moves = ["finish"], checks = ["sh check.sh"], loop, prd, prompt, unborn, ...rest } = options;
  const { driver, tools, before = [], env } = HOSTS[host];
  requireTools(context, ...tools, ...(rest.tools ?? []));
  if (process.platform === "win32") context.skip("the scripted agent is a shell script");
  const sandbox = createSandbox(context, { ...rest, tools: [...tools, ...(rest.tools ?? [])] });
  const stage = join(sandbox.top, "stage");
  const command = [basename(tools[0]), ...before, `.ralph/ralph.${driver}`];
  Object.assign(sandbox.env, env, { STAGE: stage, RALPH: command.join(" ") });
  const staged = (name) => fs.readFileSync(join(stage, name), "utf8");
  const results = [];

  fs.mkdirSync(stage);
  fs.writeFileSync(join(stage, "calls"), "0\n");
  fs.writeFileSync(join(stage, "pids"), "");
  fs.writeFileSync(join(stage, "vocabulary"), VOCABULARY);
  sandbox.addProgram(
    "agent",
    `read -r CALL <"$STAGE/calls"; CALL=$((CALL + 1)); echo $CALL >"$STAGE/calls"
    printf '%s\\0' "$@" >"$STAGE/args-$CALL"; cp "$RALPH_BRIEF" "$STAGE/brief-$CALL"
    . "$STAGE/vocabulary"
    if [ -e "$STAGE/move-$CALL" ]; then . "$STAGE/move-$CALL"; else . "$STAGE/move-last"; fi`,
  );

  const night = Object.assign(sandbox, {
    host,
    driver,
    stage,
    command,
    results,
    staged,
    /** Sets the moves for the agent's next calls. */
    script(...next) {
      for (const name of fs.readdirSync(stage)) if (name.startsWith("move-")) fs.rmSync(join(stage, name));
      for (const [index, move] of next.entries())
        fs.writeFileSync(join(stage, `move-${night.calls() + index + 1}`), move);
      fs.writeFileSync(join(stage, "move-last"), next.at(-1));
    },
    launch(args = [], spawnOptions = {}) {
      const started = sandbox.start(command[0], [...command.slice(1), ...args], spawnOptions);
      void started.finished.then((result) => results.push(result));
      return started;
    },
    /** Runs the driver to its end. */
    drive: (...args) => night.launch(args).finished,
    /** Starts the driver, and waits until the agent or a check has reached `hang` and the lock names it. */
    async launchUntilHanging(...args) {
      fs.rmSync(join(stage, "hanging"), { force: true });
      const started = night.launch(args);
      const isNamed = () => !sandbox.exists(".ralph/.lock") || sandbox.read(".ralph/.lock").includes('"agent"');
      await until(() => {
        if (started.child.exitCode !== null) throw new Error(`The driver ended first:\n${started.seen()}`);
        return fs.existsSync(join(stage, "hanging")) && isNamed();
      }, "the hang");
      return started;
    },
    calls: () => Number(staged("calls")),
    argsOf: (call) => staged(`args-${call}`).split("\0").slice(0, -1),
    briefOf: (call) => staged(`brief-${call}`),
    prd: () => JSON.parse(sandbox.read("prd.json").replace(/^\ufeff/, "")),
    editPrd(change) {
      const document = night.prd();
      change(document);
      sandbox.write("prd.json", formatPrd(document));
    },
    statuses: () => night.prd().userStories.map(({ status }) => status),
    journal: () =>
      (sandbox.exists(".ralph/runs/journal.jsonl") ? sandbox.read(".ralph/runs/journal.jsonl") : "")
        .split("\n")
        .filter((line) => line.endsWith("}"))
        .map((line) => JSON.parse(line)),
    events: (name) => night.journal().filter(({ event }) => event === name),
    outcomes: () => night.events("iteration").map(({ outcome }) => outcome),
    refs: (kind) =>
      sandbox.git("for-each-ref", "--format=%(refname)", `refs/ralph/${kind}`).split("\n").filter(Boolean),
    /** The processes from `hang` and `linger` that still run. */
    survivors: () => staged("pids").split("\n").filter(Boolean).map(Number).filter(isRunning),
  });
  context.onTestFinished(() => {
    for (const pid of night.survivors()) process.kill(pid, "SIGKILL");
    if (fs.existsSync(join(stage, "gave-up"))) throw new Error(staged("gave-up").trim());
  });

  night.script(...moves);
  sandbox.write("check.sh", 'if [ -e broken ]; then echo "1 test failed: broken is here"; exit 1; fi\n');
  if (!unborn) {
    sandbox.git("add", "check.sh");
    sandbox.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start");
  } else fs.rmSync(sandbox.path("check.sh"));
  const list = Array.isArray(stories) ? stories : Array.from({ length: stories }, () => ({}));
  const document = {
    ...{ project: "demo", branchName: BRANCH, description: "A small project." },
    runner: { command: "agent", args: ["-p", "{PROMPT}"] },
    loop: { retrySeconds: 0.05, ...loop },
    userStories: list.map((fields, index) => story(index + 1, fields)),
    ...prd,
  };
  sandbox.write("prd.json", formatPrd(document));
  sandbox.write(".gitignore", GITIGNORE);
  sandbox.write(".ralph/prompt.md", prompt ?? promptWith(checks));
  sandbox.write(".ralph/progress.txt", "## Codebase Patterns\n");
  sandbox.write(".ralph/package.json", '{ "type": "commonjs" }\n');
  sandbox.write(
    `.ralph/ralph.${driver}`,
    fs.readFileSync(join(PROJECT_ROOT, `templates/ralph/ralph.${driver}`)),
    0o755,
  );
  return night;
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
