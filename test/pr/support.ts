import * as fs from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { BRANCH } from "../support/loop.ts";
import { runBin } from "../support/project.ts";
import { createRun } from "../support/run.ts";
import { findTool, requireTools } from "../support/tools.ts";
import { startMockGitHub, TOKEN } from "./mock-github.ts";

/**
 * Puts the real gh on a sandbox's PATH, and makes its `remote.git` the repository acme/notes of a mock GitHub.
 * Each gh starts in a network namespace that has only loopback, and sends everything to the mock's socket.
 */
export async function addGitHub(context, sandbox) {
  requireTools(context, "gh/gh", "sandbox/bwrap");
  const socket = join(sandbox.top, "github.sock");
  const mock = await startMockGitHub(socket, { git: findTool("git"), env: sandbox.env });
  context.onTestFinished(mock.close);
  const isolated = `${findTool("sandbox/bwrap")} --unshare-net --dev-bind / / --tmpfs /run`;
  sandbox.addProgram("gh", `GH_TELEMETRY=false GH_NO_UPDATE_NOTIFIER=1 exec ${isolated} ${findTool("gh/gh")} "$@"`);
  fs.mkdirSync(join(sandbox.home, ".config/gh"), { recursive: true });
  fs.writeFileSync(join(sandbox.home, ".config/gh/config.yml"), `version: "1"\nhttp_unix_socket: ${socket}\n`);

  /** Git reaches the bare repo in place of that URL, and may use no network at all. */
  const host = (name, folder, parent) => {
    const path = join(sandbox.top, folder);
    sandbox.git("config", "--global", `url.file://${path}.insteadOf`, `https://github.com/${name}.git`);
    return mock.addRepository(name, path, parent);
  };
  sandbox.env.GIT_ALLOW_PROTOCOL = "file";
  return Object.assign(mock, { host, repository: host("acme/notes", "remote.git") });
}

/** Starting the bin would take longer than most of what `pr` does. */
async function runInProcess(place, args) {
  // Its signal handlers would outlive it.
  const spy = vi.spyOn(process, "on").mockReturnValue(process);
  try {
    return await runBin(place, args);
  } finally {
    spy.mockRestore();
  }
}

/** A repo for `run` whose origin is on a mock GitHub. The scaffold is not committed yet. */
export async function createHosted(context, options) {
  const run = createRun(context, options);
  run.git("clone", "-q", "--bare", ".", "../remote.git");
  const github = await addGitHub(context, run);
  run.git("remote", "add", "origin", "https://github.com/acme/notes.git");
  run.git("fetch", "-q", "origin");
  run.env.GH_TOKEN = TOKEN;
  return Object.assign(run, {
    github,
    cli: (...args) => runInProcess(run, args),
    /** With more variables, or in another folder. */
    cliWith: ({ env, root = run.root }, ...args) => runInProcess({ root, env: { ...run.env, ...env } }, args),
    pushedTip: (folder = "remote.git") => run.git("ls-remote", join(run.top, folder), BRANCH).split("\t")[0],
    /** Commits what a run would have, which is much quicker. */
    land(id, file = `${id}.txt`, content = "work\n") {
      if (run.git("branch", "--show-current") !== BRANCH) {
        run.git("switch", "-qc", BRANCH);
        run.commitAll("Scaffold");
      }
      run.write(file, content);
      run.editPrd((prd) =>
        Object.assign(
          prd.userStories.find((story) => story.id === id),
          { status: "passed" },
        ),
      );
      run.commitAll(`feat: ${id}\n\nRalph-Story: ${id}\nRalph-Proof: checks`);
      return run.git("rev-parse", "HEAD");
    },
  });
}
