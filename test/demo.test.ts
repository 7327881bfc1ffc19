import { expect, test } from "vitest";
import { createSandbox } from "./support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "./support/tools.ts";

test("npm run demo refuses the stand-in's wrong story, passes all three and shows the report", async (context) => {
  requireTools(context, "npm");
  const sandbox = createSandbox(context, { tools: ["node", "npm"], init: false, identity: false });
  const env = { npm_config_update_notifier: "false" };
  const { code, output } = await sandbox.run("npm run demo", [], { cwd: PROJECT_ROOT, env, shell: true });

  expect(code, output).toBe(0);
  expect(output).toContain("scripted stand-in, not a model");
  expect(output).toMatch(/All tests pass!.*expected 1000, got 999.*US-002 checks-failed.*US-002 passed/s);
  expect(output).toMatch(/\$ plop-ralph report.*3 of 3 passed.*US-002 Split a bill +\| passed +\| +2 \|/s);
});
