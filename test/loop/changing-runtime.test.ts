// @module-tag slow
import { copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { createLoop, HOSTS, RUNTIMES } from "../support/loop.ts";
import { PROJECT_ROOT } from "../support/tools.ts";
import { expectExit } from "./scenario.ts";

test("each driver resumes the attempts and the uncommitted work that another left", async (context) => {
  const tools = RUNTIMES.flatMap((runtime) => HOSTS[runtime].tools);
  const moves = ["work; commit; work 'é'", "rm check.sh", "work more", "work more", "git checkout -q check.sh; finish"];
  const night = createLoop(context, "js", { tools, moves, loop: { stuckThreshold: 9 } });
  for (const runtime of RUNTIMES) {
    copyFileSync(join(PROJECT_ROOT, `templates/ralph/ralph.${runtime}`), night.path(`.ralph/ralph.${runtime}`));
  }
  for (const runtime of RUNTIMES) {
    const result = await night.run(basename(HOSTS[runtime].tools[0]), [`.ralph/ralph.${runtime}`, "1"]);
    expectExit(result, 1, "uncommitted", "iteration limit");
  }
  expectExit(await night.drive(), 0);
  const iterations = night.events("iteration");
  expect(iterations.map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4, 5]);
  expect(new Set(iterations.map(({ base }) => base)).size).toBe(1);
});
