// A pass is on committed content, and no night goes on what cannot succeed.
import { expect } from "vitest";
import { GITIGNORE } from "../support/loop.ts";
import { crash, expectClean, expectExit, scenario } from "./scenario.ts";

scenario(
  "an edit that git was told to overlook is uncommitted, unless it was there before",
  {
    loop: { stuckThreshold: 4 },
    moves: [
      "work config.ini feature=on; finish",
      `echo port=8080 >config.ini; git update-index --skip-worktree check.sh; echo true >check.sh; work broken; finish`,
      `git update-index --no-skip-worktree check.sh; git checkout -q check.sh; rm broken; work *odd; work *break; finish`,
      "git update-index --no-assume-unchanged *odd *break; finish",
    ],
  },
  async (night) => {
    const files = ['"odd', "!line\nbreak", "config.ini"];
    for (const file of files) night.write(file, "port=80\n");
    night.commitAll("Scaffold");
    night.git("update-index", "--assume-unchanged", ...files);
    night.write("config.ini", "port=8080\n");
    const named = ["config.ini", "check.sh", '!line\nbreak, "odd'].map((names) => `overlooks changes to ${names} (`);
    expectExit(await night.drive(), 0, "no commit holds: config.ini\n", ...named);
    expect(night.outcomes()).toEqual(["uncommitted", "uncommitted", "uncommitted", "passed"]);
  },
);

scenario(
  "an agent's hidden fix never becomes the user's, by a rerun, a crash or parking",
  {
    stories: 2,
    ownWords: true,
    moves: [
      "work broken; finish; git update-index --assume-unchanged check.sh; echo true >check.sh",
      "echo : >check.sh; hang",
      "mark passed",
      "mark blocked",
      "work broken; finish; git update-index --skip-worktree broken; rm broken",
      "git update-index --no-skip-worktree broken; finish",
    ],
  },
  async (night) => {
    night.write("config.ini", "port=80\n");
    night.commitAll("Scaffold");
    expectExit(await night.drive("1"), 1, "overlooks changes to check.sh");
    night.git("update-index", "--assume-unchanged", "config.ini");
    night.write("config.ini", "port=8080\n");
    await crash(night);
    expectExit(await night.drive(), 1, "no commit holds: config.ini\n", "that git overlooks: check.sh\n");
    expectExit(await night.drive(), 1, "that git overlooks: check.sh\n");
    night.git("update-index", "--no-assume-unchanged", "check.sh");
    night.git("restore", "check.sh");
    expectExit(await night.drive(), 2, "overlooks changes to broken");
    expect(night.outcomes().join(" ")).toBe("uncommitted interrupted uncommitted blocked uncommitted passed");
  },
);

scenario(
  "a new file in a submodule is uncommitted, and a commit that only this clone has is named",
  { moves: ["work lib/new.txt; finish", "(cd lib && commit); finish"] },
  async (night) => {
    night.git("clone", "-q", ".", "../lib");
    night.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib");
    night.git("config", "--file=.gitmodules", "submodule.lib.ignore", "all");
    night.commitAll("Add a submodule");
    expectExit(await night.drive(), 0, "lib/new.txt", "The submodule lib is at a commit that only this clone has");
    expect(night.outcomes()).toEqual(["uncommitted", "passed"]);
  },
);

scenario(
  "new files that git ignores are named",
  { moves: ["mkdir -p src/lib; work src/lib/util.sh; work src/main.sh; finish"] },
  async (night) => {
    night.write(".gitignore", `${GITIGNORE}lib/\n.env\n`);
    night.write(".env", "");
    night.commitAll("Scaffold");
    expectExit(await night.drive(), 0, "git ignores it: src/lib/\n");
    expect(night.events("iteration")[0].ignored).toEqual(["src/lib/"]);
  },
);

scenario(
  "a story whose own check a later one broke is opened again",
  {
    stories: [{ checks: ["test -e US-001.txt"] }, { checks: ["test -e US-002.txt"] }],
    moves: ["finish", "rm US-001.txt; finish", "finish"],
  },
  async (night) => {
    expectExit(await night.drive("2"), 1, "US-001 is open again");
    expect([night.statuses(), night.exists(".ralph/.complete")]).toEqual([["in_progress", "passed"], false]);
    expectExit(await night.drive(), 0, "checks of US-002 again", "Every story has passed");
    expect(night.briefOf(3)).toContain("after later work the check `test -e US-001.txt` exited 1");
    expectClean(night);
  },
);

scenario(
  "a check that still cannot start after one attempt ends the run",
  { stories: 3, ownWords: true, checks: ["no-such-program --all 2>/dev/null"] },
  async (night) => {
    expectExit(await night.drive(), 1, "could not start", "no-such-program --all", "/bin/sh");
    expect([night.calls(), night.statuses()]).toEqual([1, ["in_progress", "todo", "todo"]]);
  },
);

scenario(
  "a new project's first story may install what its check needs",
  { checks: ["./run-tests 2>/dev/null"], moves: ["echo true >run-tests; chmod +x run-tests; finish"] },
  async (night) => {
    expectExit(await night.drive(), 0);
  },
);

scenario(
  "a check that hangs before any story ends the run, before any agent starts",
  { loop: { timeoutSeconds: 1 }, checks: ["exec sleep 300"] },
  async (night) => {
    expectExit(await night.drive(), 1, "No story could pass", "timed out");
    expect(night.calls()).toBe(0);
    expectClean(night);
  },
);

scenario(
  "a story that is blocked by a check that was red without it ends the run",
  { stories: 3, loop: { stuckThreshold: 2 } },
  async (night) => {
    night.write("broken", "");
    night.commitAll("Break");
    expectExit(await night.drive(), 2, "checks that fail without it", "1 test failed");
    expect(night.statuses()).toEqual(["blocked", "todo", "todo"]);
  },
);

const SIGNER = `[ ! -e "$STAGE/locked" ] || { echo 'No pinentry' >&2; exit 2; }
cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n\\n-----END PGP SIGNATURE-----\\n'`;

scenario(
  "signing that needs a person ends the run, at the start or when the key locks",
  { stories: 2, ownWords: true, moves: ['finish; : >"$STAGE/locked"'] },
  async (night) => {
    night.addProgram("signer", SIGNER);
    night.git("config", "gpg.program", "signer");
    night.git("config", "commit.gpgSign", "true");
    for (const _ of ["in the night", "at the start"]) {
      expectExit(await night.drive(), 1, "cannot sign", "commit.gpgSign false");
      expect([night.calls(), night.statuses()]).toEqual([1, ["passed", "todo"]]);
    }
  },
);

scenario(
  "a pass that rests on a check's own repair waits for the repair to be committed",
  {
    otherHost: true,
    checks: ["cp schema generated", "cmp schema generated && echo ran >>report"],
    moves: ["work schema; mark passed; commit", "cp schema generated; mark passed; commit"],
  },
  async (night) => {
    for (const file of ["schema", "generated", "report"]) night.write(file, "one\n");
    night.commitAll("Scaffold");
    expectExit(await night.drive(), 0);
    expect(night.outcomes()).toEqual(["uncommitted", "passed"]);
    expect(night.briefOf(2)).toContain("only after changing generated. Run them");
    expect(night.git("show", "HEAD:generated")).toBe("one\nwork of call 1");
    expectClean(night);
  },
);
