// Data about agents and checks. The assembler writes its value into each driver, in place of this module.
// biome-ignore-all lint/style/noRestrictedImports: only data is imported, and no driver holds these lines

import { EVENT_RULES } from "../agents/events.ts";
import { ERROR_LINE, FAILURE_RULES } from "../agents/failures.ts";
import { AGENTS } from "../agents/presets.ts";
import { VALIDITY_CHECKS } from "../runtimes/index.ts";
import type { Preset } from "./runner.ts";

const presets: Record<string, Preset> = Object.fromEntries(
  AGENTS.map(({ runner, install, login, modelFlags, traps }) => [
    runner.command,
    // A trap that always holds is told once, when scaffolding.
    { install, login, modelFlags, traps: traps?.filter((trap) => trap.when !== "always") },
  ]),
);

export const TABLE = {
  validityChecks: VALIDITY_CHECKS,
  presets,
  events: EVENT_RULES,
  failures: FAILURE_RULES,
  errorLine: ERROR_LINE,
};
