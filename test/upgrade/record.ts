// Writes the archives in repos/, by running a release's own generator and drivers. It needs GNU tar.
// Usage: npx jiti test/upgrade/record.ts FOLDER, where FOLDER holds that release with its packages installed.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { createLoop, RUNTIMES } from "../support/loop.ts";
import { archiveOf, setLockHost } from "./repos.ts";

const RELEASE = resolve(process.argv[2]);
// The subject that the release's prompt asks for.
const COMMIT = 'git add -A; git commit -qm "feat: $RALPH_STORY_ID - Story"';
const MOVES = [
  `work; mark passed; ${COMMIT}`,
  `work; ${COMMIT}; mark blocked --note "Round how?"`,
  `work; work broken; ${COMMIT}; work loose.txt`,
  // Only a killed repo has this one: a claim that is never judged.
  `work second.txt; mark passed; git add second.txt prd.json; git commit -qm "feat: US-003 - More"; hang`,
];

async function scaffold(night, runtime) {
  for (const name of ["prd.json", ".gitignore", ".ralph"]) fs.rmSync(night.path(name), { recursive: true });
  const { code, output } = await night.run(process.execPath, [
    resolve(RELEASE, "cli/plop-ralph.mjs"),
    ...["--yes", "--runtime", runtime, "--agent-command", "agent {PROMPT}", "--check", "sh check.sh"],
    ...["--project", "demo", "--branch", "ralph/test", "--description", "A small project."],
    ...[1, 2, 3, 4].flatMap((number) => ["--story", `Story ${number}`]),
  ]);
  assert.equal(code, 0, output);
}

async function killInMidIteration(night) {
  const { child } = await night.launchUntilHanging();
  child.kill("SIGKILL");
  await once(child, "exit");
  for (const pid of night.survivors()) process.kill(pid, "SIGKILL");
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
}

function store(night, runtime, situation) {
  setLockHost(night, "recorded");
  fs.rmSync(night.path(".git/hooks"), { recursive: true, force: true });
  const tar = execFileSync("tar", ["-c", "--sort=name", "--owner=0", "--group=0", "--numeric-owner", "."], {
    cwd: night.root,
    maxBuffer: 2 ** 26,
  });
  for (const local of [night.top, RELEASE, JSON.stringify(hostname())])
    assert(!tar.includes(local), `The repo names ${local}.`);
  fs.writeFileSync(archiveOf(runtime, situation), brotliCompressSync(tar));
}

for (const runtime of RUNTIMES) {
  const cleanups = [];
  const night = createLoop({ onTestFinished: (job) => cleanups.push(job) }, runtime, { moves: MOVES });
  // Git's objects then repeat the files' own bytes, which the archive holds once.
  night.git("config", "--global", "core.compression", "0");
  await scaffold(night, runtime);
  await night.drive("3");
  assert.deepEqual(night.outcomes(), ["passed", "blocked", "uncommitted"]);
  store(night, runtime, "ended");
  await killInMidIteration(night);
  store(night, runtime, "killed");
  for (const job of cleanups.reverse()) await job();
}
