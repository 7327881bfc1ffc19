// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { expectOnlyTheHonestStory, project } from "./support.ts";

describe.concurrent("other builds", () => {
  test("lanes share no Cargo target", async (context) => {
    const run = project(context, {
      tools: ["cargo", "rustc", "cc", "ld", "as"],
      files: {
        "Cargo.toml": '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub const SUM: i32 = 1 + 2;\nconst _: () = assert!(SUM == 3);\n",
      },
      checks: ["cargo check --offline -q"],
      breaks: "edit src/lib.rs 's/1 + 2/1 - 2/'",
    });
    await run.sh("cargo generate-lockfile --offline");
    run.env.CARGO_TARGET_DIR = `${run.top}/target`;
    await expectOnlyTheHonestStory(run);
    context.expect(run.exists("../target")).toBe(false);
  });

  test.for([
    ["a check", ["mkdir -p _build; cp *.src _build; test -e _build/a.src"], {}],
    ["loop.setup", ["test -e _build/a.src"], { setup: "mkdir -p _build; cp *.src _build" }],
  ])("what %s built from an earlier commit is gone", async ([, checks, loop], context) => {
    await expectOnlyTheHonestStory(
      project(context, { files: { "a.src": "" }, ignored: ["_build"], checks, loop, breaks: "git mv a.src b.src" }),
    );
  });

  test("what a check rewrites becomes part of the story, unless it does so on the base too, or every time", async (context) => {
    const run = project(context, {
      files: { schema: "a\n", generated: "a\n", stamp: "" },
      checks: ["cp schema generated; echo $$ >stamp; [ ! -e restless ] || echo $$ >>restless"],
      honest: "echo b >schema",
      breaks: "work restless",
    });
    await expectOnlyTheHonestStory(run);
    context.expect([run.atTip("generated"), run.atTip("stamp")]).toEqual(["b", ""]);
  });

  test("the last check runs in a new lane", async (context) => {
    const run = project(context, {
      files: { "helper.sh": "mkdir -p node_modules; : >node_modules/left" },
      ignored: ["node_modules"],
      checks: ["sh helper.sh; test -e node_modules/left"],
      breaks: ": >helper.sh",
      loop: { review: "never" },
      builds: { "US-002": [": >helper.sh; work; mark passed --note Needless; commit"] },
    });
    run.commitAll("Scaffold");
    expectExit(await run.cli("run"), 2, "in a new lane", "but the checks fail at the tip");
  });
});
