// @module-tag slow
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { GITIGNORE } from "../support/loop.ts";
import { expectClean, expectExit, scenario } from "./scenario.ts";

scenario(
  "a stuck story is blocked and parked, and the next one starts clean",
  {
    stories: [{ notes: "Mine" }, {}, { dependsOn: ["US-001"] }],
    otherHost: true,
    moves: [
      "work broken; finish",
      "rm check.sh; mkdir check.sh; work check.sh/x; rm -r docs; work docs",
      "work ':odd [name]* é'; git add -A; work 'un tracked'",
      "finish",
    ],
  },
  async (night) => {
    night.write("docs/page.md", "");
    night.git("add", "docs");
    night.git("commit", "-qm", "Document");
    expectExit(await night.drive(), 2, "US-001 Story 1: Mine Blocked after attempt 3", "mark US-001 todo");
    expect(night.outcomes()).toEqual(["checks-failed", "uncommitted", "uncommitted", "passed"]);
    expect(night.statuses()).toEqual(["blocked", "passed", "todo"]);
    const [ref] = night.refs("parked");
    expect(ref).toBe(`refs/ralph/parked/US-001-${night.git("rev-parse", ref).slice(0, 7)}`);
    expect(night.prd().userStories[0].notes).toContain(ref);
    expect(night.events("iteration")[2]).toMatchObject({ blocked: true, parked: ref });
    const parked = night.git("ls-tree", "-rz", "--name-only", ref).split("\0");
    expect(parked).toEqual(expect.arrayContaining(["broken", "check.sh/x", ":odd [name]* é", "un tracked"]));
    expect(night.git("diff", "--name-only", "main", "HEAD", "--", ".", ":!.ralph")).toBe(
      ".gitignore\nUS-002.txt\nprd.json",
    );
    expect(night.git("log", "--format=%s")).toContain("feat: US-001");
    expect(night.exists(".ralph/.commit-failure")).toBe(false);
    expectClean(night);

    expectExit(await night.drive("mark", "US-001", "todo"), 0);
    expectExit(await night.drive(), 0);
    expect(night.briefOf(5)).toContain("Attempt 1 of 3");
  },
);

scenario(
  "parking leaves .gitignore files and ignored files alone",
  {
    moves: [
      "echo deps >>.gitignore; mkdir deps; work deps/big; git add -f .env; work; commit; mark blocked --note 'Needs a key'",
    ],
  },
  async (night) => {
    night.write(".gitignore", `${GITIGNORE}.env\n`);
    night.write(".env", "KEY=1\n");
    night.commitAll("Ignore secrets");
    expectExit(await night.drive(), 2, "Needs a key");
    expect(night.outcomes()).toEqual(["blocked"]);
    expect([".env", "deps/big", "US-001.txt"].map(night.exists)).toEqual([true, true, false]);
    expect(night.read(".gitignore")).toContain("deps");
    expect(night.git("ls-files", ".env")).toBe("");
    expectClean(night);
  },
);

scenario(
  "three blocked in a row call for a person",
  { stories: 6, moves: ["mark blocked", "finish", "mark blocked"] },
  async (night) => {
    expectExit(await night.drive(), 2, "Three stories in a row", "gave no reason");
    expect(night.statuses()).toEqual(["blocked", "passed", "blocked", "blocked", "blocked", "todo"]);
    expect(night.refs("parked")).toEqual([]);
  },
);

scenario("attempts outlast a run, until mark todo or a new title", { moves: ["echo Hm"] }, async (night) => {
  await night.drive("1");
  await night.drive("1");
  await night.drive("mark", "US-001", "todo");
  await night.drive("1");
  night.editPrd((prd) => Object.assign(prd.userStories[0], { title: "Something else" }));
  await night.drive("1");
  expect(night.events("iteration").map(({ attempt }) => attempt)).toEqual([1, 2, 1, 1]);
  expect(night.briefOf(3)).not.toContain("last attempt");
});

scenario(
  "a hook rejects the commit, and the next attempt repairs it",
  { moves: ["work bad; finish 2>&1", 'cp .ralph/.commit-failure "$STAGE"; rm bad; finish'], otherHost: true },
  async (night) => {
    night.write(
      ".git/hooks/pre-commit",
      "#!/bin/sh\nif [ -e bad ]; then echo 'hook: bad is not allowed'; exit 1; fi\n",
      0o755,
    );
    for (const hook of ["prepare-commit-msg", "post-commit", "post-checkout", "reference-transaction"]) {
      night.write(`.git/hooks/${hook}`, '#!/bin/sh\n[ -n "$RALPH_STORY_ID" ] || echo "$0" >>"$STAGE/hooks"\n', 0o755);
    }
    night.write("../stage/hooks", "");
    expectExit(await night.drive("1"), 1, "uncommitted");
    expect(night.git("ls-tree", "--name-only", "HEAD")).not.toMatch(/bad|US-001/);
    expectExit(await night.drive(), 0);
    expect(JSON.parse(night.staged(".commit-failure"))).toEqual({
      retry: 1,
      timestamp: expect.any(String),
      iteration: 1,
    });
    expect(night.briefOf(2)).toMatch(/hook: bad is not allowed.*Finish and commit it:\n {4}US-001.txt\n {4}bad/s);
    expect([night.exists(".ralph/.commit-failure"), night.staged("hooks")]).toEqual([false, ""]);
  },
);

scenario(
  "what the checks leave behind is set aside and named, with one warning",
  { stories: 2, checks: ["echo made >coverage.txt; echo '#' >>check.sh"] },
  async (night) => {
    const result = await night.drive();
    expectExit(result, 0, ": check.sh, coverage.txt");
    expect(result.stderr.match(/add it to .gitignore/g)).toHaveLength(1);
    expect(night.refs("leftovers").map((ref) => night.git("show", `${ref}:coverage.txt`))).toEqual([
      "made",
      "made",
      "made",
    ]);
    expect(night.git("log", "--format=%s", "--", "coverage.txt", "check.sh")).toBe("Start");
    expectClean(night);
  },
);

scenario(
  "a merge left open is parked like any other work",
  {
    stories: 2,
    loop: { stuckThreshold: 1 },
    moves: ["work check.sh '# ours'; commit; git merge other >/dev/null; true", "finish"],
  },
  async (night) => {
    night.git("switch", "-qc", "other");
    night.write("check.sh", "# theirs\n");
    night.git("commit", "-qam", "Theirs");
    night.git("switch", "-q", "main");
    expectExit(await night.drive(), 2);
    expect(night.statuses()).toEqual(["blocked", "passed"]);
    expect(night.git("show", `${night.refs("parked")[0]}:check.sh`)).toContain("<<<<<<<");
    expect(night.git("log", "--merges")).toBe("");
  },
);

scenario(
  "a nested repository is never deleted by parking",
  { stories: 2, moves: ["git init -q inner; work inner/x; work; mark blocked", "finish"] },
  async (night) => {
    expectExit(await night.drive(), 2, "through .git/info/exclude: inner/");
    expect(night.exists("inner/x")).toBe(true);
    expect(night.statuses()).toEqual(["blocked", "passed"]);
  },
);

scenario(
  "parking spares what was ignored before the agent rewrote .gitignore",
  { moves: ["printf deps >.gitignore; rm -r sub/.gitignore; work; mark blocked"] },
  async (night) => {
    night.write(".gitignore", `${GITIGNORE}.env\n`);
    night.write("sub/.gitignore", "key\n");
    for (const secret of [".env", "sub/key"]) night.write(secret, "secret\n");
    night.commitAll("Ignore secrets");
    expectExit(await night.drive(), 2);
    expect([".env", "sub/key"].map(night.exists)).toEqual([true, true]);
    expect(night.git("log", "--all", "--", ".env", "sub/key")).toBe("");
    expect(night.read(".gitignore")).toBe(`deps\n${GITIGNORE}.env\n`);
    expectClean(night);
  },
);

scenario(
  "parking keeps the commits that the agent merged in",
  { moves: ["git merge -q --no-edit fix; work; commit; mark blocked"] },
  async (night) => {
    night.git("switch", "-qc", "fix");
    night.write("hotfix.txt", "");
    night.git("add", "hotfix.txt");
    night.git("commit", "-qm", "Hotfix");
    night.git("switch", "-q", "main");
    expectExit(await night.drive(), 2);
    expect(["hotfix.txt", "US-001.txt"].map(night.exists)).toEqual([true, false]);
  },
);

scenario(
  "parking never resets a submodule",
  { moves: ["cd lib; work x; commit; work x draft; cd ..; mark blocked"] },
  async (night) => {
    night.git("clone", "-q", ".", "../lib");
    night.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", "../lib", "lib");
    night.git("commit", "-qm", "Add a submodule");
    night.git("config", "submodule.recurse", "true");
    expectExit(await night.drive(), 1, "could not be set aside:\n    lib");
    expect(night.read("lib/x")).toContain("draft");
  },
);

scenario(
  "each branch keeps its own attempts and base",
  { moves: ["work; commit", "finish", "mark blocked"] },
  async (night) => {
    night.commitAll("Scaffold");
    await night.drive("1");
    night.git("switch", "-q", "main");
    night.editPrd((prd) => Object.assign(prd, { branchName: "other" }));
    expectExit(await night.drive(), 0);
    night.git("switch", "-q", "main");
    expectExit(await night.drive(), 2);
    expect(night.events("iteration").map(({ attempt }) => attempt)).toEqual([1, 1, 2]);
    expect(night.exists("US-001.txt")).toBe(false);
  },
);

scenario(
  "a file whose name is not UTF-8 is parked like any other",
  { linuxOnly: true, moves: [`work "$(printf 'caf\\351')"; mark blocked`] },
  async (night) => {
    expectExit(await night.drive(), 2);
    expect(night.git("ls-tree", "--name-only", night.refs("parked")[0])).toContain("caf\\351");
    expectClean(night);
  },
);

scenario(
  "parking keeps the bytes of what the user committed, in names and lines that are not UTF-8",
  { linuxOnly: true, moves: ["edit menu s/first/agent/; commit", "mark blocked"] },
  async (night) => {
    const menu = (first, last) => Buffer.from(`${first} caf\xe9\n${"same\n".repeat(9)}${last}\n`, "latin1");
    night.env.LC_ALL = "C";
    night.write("menu", menu("first", "last"));
    night.commitAll("Scaffold");
    await night.drive("1");
    night.write("menu", menu("agent", "user"));
    await night.run("sh", ["-c", `echo mine >"$(printf 'th\\351')"`]);
    night.commitAll("Mine");
    await night.drive();
    expect(readFileSync(night.path("menu"))).toEqual(menu("first", "user"));
    expect(night.git("ls-files", "th*")).toBe('"th\\351"');
    expectClean(night);
  },
);

scenario(
  "three in a row that use up their attempts call for a person too",
  { stories: 4, loop: { stuckThreshold: 2 }, moves: ["echo Hm"] },
  async (night) => {
    expectExit(await night.drive(), 2, "Three stories in a row");
    expect(night.statuses()).toEqual(["blocked", "blocked", "blocked", "todo"]);
  },
);
