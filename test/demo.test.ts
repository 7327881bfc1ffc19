import { expect, test } from "vitest";
import { createSandbox } from "./support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "./support/tools.ts";

test("npm run demo refuses a skipped test and a half-built story, merges two additions, and shows the evidence", async (context) => {
  requireTools(context, "npm");
  const sandbox = createSandbox(context, { tools: ["node", "npm"], init: false, identity: false });
  const env = { npm_config_update_notifier: "false" };
  const { code, output } = await sandbox.run("npm run demo", [], { cwd: PROJECT_ROOT, env, shell: true });

  expect(code, output).toBe(0);
  expect(output).toMatch(/scripted stand-ins, not models.*\$ npx plop ralph/s);
  expect(output).toMatch(/US-002 rejected.*Not justified: skipped-tests.*US-002 passed/s);
  expect(output).toMatch(/US-003 rejected.*Not met: The shares always add up.*US-003 passed/s);
  expect(output).not.toMatch(/US-00\d conflict/);
  expect(output).toMatch(/\$ plop-ralph report.*4 of 4 passed.*Proven: checks, red before green, reviewed/s);
});
