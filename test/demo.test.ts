// @module-tag slow
import { expect, test } from "vitest";
import { createSandbox } from "./support/sandbox.ts";
import { PROJECT_ROOT, requireTools } from "./support/tools.ts";

test("npm run demo plans, exposes a weak test, forgives a flaky check, and closes a gap", async (context) => {
  requireTools(context, "npm");
  const sandbox = createSandbox(context, { tools: ["node", "npm"], init: false, identity: false });
  const env = { npm_config_update_notifier: "false" };
  const { code, output } = await sandbox.run("npm run demo", [], { cwd: PROJECT_ROOT, env, shell: true });

  expect(code, output).toBe(0);
  expect(output).toMatch(/scripted stand-ins, not models.*\$ plop-ralph plan/s);
  expect(output).toMatch(/US-003 .*\(attempt 1 of 3, lane 3\)/);
  expect(output).toMatch(/US-001 rejected.*Not justified: weak-tests.*US-001 passed/s);
  expect(output).toMatch(/US-002: The check `flaky-check` is flaky/);
  expect(output.match(/^US-00\d (?!passed)\S+: .*\(\d.*\)$/gm)).toEqual([expect.stringContaining("US-001 rejected")]);
  expect(output).toMatch(/unmet, and is now US-004: --people 3.*US-004 passed.*saw 3 of 3 requirements met/s);
  expect(output).toMatch(/\$ plop-ralph status.*plop-ralph pr.*4 of 4 passed.*Wrote .*report\.html/s);
});
