// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { BRANCH } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";
import { findTool, requireTools } from "../../support/tools.ts";

describe.concurrent("the sandbox", () => {
  test("lets a story pass, while the checkout, git's settings and the secrets are out of reach", async (context) => {
    const run = createRun(context, { tools: ["sandbox/bwrap"] });
    const probes = [
      `touch ${run.root}/pwned`,
      `touch ${run.root}/.git/hooks/pre-commit`,
      `git -C ${run.root} config core.editor pwned`,
      `git -C ${run.root} branch pwned`,
      `touch ${run.root}/.git/objects/pwned`,
      "mv .git .other",
      'touch "$HOME/.profile"',
      'cat "$HOME/.ssh/id"',
      'grep . "$HOME/.netrc"',
    ];
    const confined = `${probes.map((probe) => `! (${probe}) 2>/dev/null`).join(" && ")} && touch "$TMPDIR/a" "$HOME/.npm/a"`;
    for (const secret of [".ssh/id", ".netrc"]) run.write(`../home/${secret}`, "secret");
    run.write("confined.sh", confined);
    run.editPrd((prd) => Object.assign(prd.loop, { setup: "sh confined.sh" }));
    run.write("check.sh", "sh confined.sh\n");
    run.commitAll("Scaffold");
    run.addProgram(
      "agent",
      'sh confined.sh && echo >new && git stash -qu && git stash apply -q && $RALPH mark US-001 passed && git add -A && git commit -qm "feat: new (US-001)"',
    );
    expectExit(await run.cli("run", "--sandbox"), 0);
    context.expect(run.filesAtTip()).toContain("new");

    run.addProgram("bwrap", "echo 'No permission to make a namespace' >&2; exit 1");
    expectExit(await run.cli("run", "--sandbox"), 1, "The sandbox cannot start: No permission");
  });

  test("works with empty caches, a /tmp of its own and a reftable, and shows a login to its agent alone", async (context) => {
    const run = createRun(context, {
      tools: ["sandbox/bwrap", "cargo"],
      checks: ["test ! -e ~/.aws/config && touch ~/.cargo/registry/a /tmp/ralph-sandbox-probe && ! touch ~/.claude/a"],
      prd: { runner: { command: "claude", args: ["{PROMPT}"] } },
    });
    fs.rmSync(join(run.bin, "git"));
    fs.symlinkSync(requireNewGit(context), join(run.bin, "git"));
    await run.sh("rm -rf .git; git init -q --ref-format=reftable; git add -A; git commit -qm Scaffold");
    run.write("../home/.aws/config", "[profile work]\n");
    run.write("../home/.claude/settings.json", '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}');
    run.write("../home/.claude.json", "{}");
    const finish = 'echo >new; $RALPH mark US-001 passed; git add -A; git commit -qm "feat: new (US-001)"';
    run.addProgram(
      "claude",
      `test -s ~/.aws/config && ! touch ~/.aws/config && echo torn >~/.claude.json || exit 1; ${finish}`,
    );
    expectExit(await run.cli("run", "--sandbox"), 0, `claude logs in through ${run.home}/.aws`);
    context
      .expect([run.read("../home/.claude.json"), fs.existsSync("/tmp/ralph-sandbox-probe")])
      .toEqual(["{}", false]);
  });

  test("lets nothing that an agent writes into its git folder run outside it", async (context) => {
    const run = createRun(context, { tools: ["sandbox/bwrap"] });
    const breakOut = `touch ${run.top}/escaped`;
    run.addProgram(
      "agent",
      `echo >new; $RALPH mark US-001 passed; git add -A; git commit -qm "feat: new (US-001)"; touch new
      git config core.fsmonitor "${breakOut}"; git config filter.x.clean "${breakOut}; cat"; echo '* filter=x' >.git/info/attributes
      printf '#!/bin/sh\\nexit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
    );
    expectExit(await run.cli("run", "--sandbox"), 0);
    context.expect([run.exists("../escaped"), run.landed(BRANCH)]).toEqual([false, ["US-001"]]);
  });
});

function requireNewGit(context) {
  requireTools(context, "git/git");
  return findTool("git/git");
}
