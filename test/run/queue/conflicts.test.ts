// @module-tag slow
import { describe, test } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { createRun } from "../../support/run.ts";

describe.concurrent("two stories that add lines at the same place", () => {
  function appending(context, lineByFile) {
    const files = Object.keys(lineByFile);
    const append = files.map((file) => `echo "${lineByFile[file]}" >>${file}`).join("; ");
    const meet = "signal in-$ID; await in-US-001; await in-US-002";
    const run = createRun(context, {
      stories: 2,
      loop: { jobs: 2 },
      builds: [
        `${meet}; [ $ID = US-001 ] || landed US-001; ${append}; finish`,
        `echo resolved | tee ${files.join(" ")}; finish`,
      ],
    });
    for (const file of files) run.write(file, "Heading\n=======\n");
    run.commitAll("Scaffold");
    return run;
  }

  test("both keep them, with no second call", async (context) => {
    const run = appending(context, { "names.rst": "name of $ID" });
    expectExit(await run.cli("run"), 0);
    context
      .expect([run.atTip("names.rst"), run.callsOf("build")])
      .toEqual(["Heading\n=======\nname of US-001\nname of US-002", 2]);
  });

  test("go to the agent in a lockfile, or if they define the same name, with the other story and the markers named", async (context) => {
    const run = appending(context, { "go.sum": "module of $ID", "settings.py": "PORT = '$ID'" });
    expectExit(await run.cli("run"), 0, "it conflicts with US-001, which has landed since, in go.sum, settings.py");
    const brief = run.given("build-US-002-2");
    context
      .expect(brief)
      .toContain("conflicts with US-001 (Story 1), which landed since. Keep what both sides need, and commit:");
    for (const file of ["go.sum", "settings.py"]) {
      context.expect(brief).toContain(`\n    ${file}, with conflict markers at line 3`);
      context.expect(run.atTip(file)).toBe("resolved");
    }
  });
});
