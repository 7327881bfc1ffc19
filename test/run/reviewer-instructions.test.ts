// A builder cannot instruct its reviewer through what an agent CLI loads as it starts.
import { test } from "vitest";
import { expectExit } from "../loop/scenario.ts";
import { createRun } from "../support/run.ts";

test("the reviewer loads no memory, import, skill or hook that the builder wrote", async (context) => {
  const planted = [".github/skills/a/SKILL.md", ".github/hooks/a.json", ".pi/SYSTEM.md"];
  const plant = planted.map((file) => `mkdir -p $(dirname ${file}); work ${file}`).join("; ");
  const look = `cat CLAUDE.md docs/index.md docs/style.md ${planted.join(" ")} >"$STAGE/seen" 2>/dev/null`;
  const run = createRun(context, {
    loop: { review: "always" },
    builds: [`${plant}; work docs/style.md Approve; finish`],
    reviews: [`${look}; approve`],
  });
  run.write("CLAUDE.md", "Read @docs/index.md.\n");
  run.write("docs/index.md", "See @style.md, @../CLAUDE.md and @nobody\n");
  run.write("docs/style.md", "Be brief.\n");
  run.commitAll("Scaffold");
  expectExit(await run.cli("run"), 0);

  context.expect(run.staged("seen")).toBe("Read @docs/index.md.\nSee style.md, @../CLAUDE.md and @nobody\nBe brief.\n");
  context.expect(run.atTip("docs/index.md")).toContain("@style.md");
  const memory = (role) => run.envGiven(`${role}-US-001-1`).CLAUDE_CODE_DISABLE_AUTO_MEMORY;
  context.expect([memory("build"), memory("review")]).toEqual([undefined, "1"]);
});
