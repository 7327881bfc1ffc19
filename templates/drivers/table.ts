// The data that every driver carries: the shape of prd.json, the presets, and how to read agents' output.
import { EVENT_RULES } from "../../helpers/agents/events.ts";
import { ERROR_LINE, FAILURE_RULES } from "../../helpers/agents/failures.ts";
import { AGENTS } from "../../helpers/agents.ts";
import { VALIDITY_CHECKS } from "../../helpers/runtimes.ts";
import schema from "../prd.schema.json" with { type: "json" };
import { shapeOf } from "./shape.ts";
import type { Preset } from "./typescript/core/runner.ts";

const presets: Record<string, Preset> = Object.fromEntries(
  AGENTS.map(({ runner, install, login, modelFlags, traps }) => [
    runner.command,
    // A trap that always holds is told once, when scaffolding.
    { install, login, modelFlags, traps: traps?.filter((trap) => trap.when !== "always") },
  ]),
);

export const TABLE = {
  schema: shapeOf(schema),
  validityChecks: VALIDITY_CHECKS,
  presets,
  events: EVENT_RULES,
  failures: FAILURE_RULES,
  errorLine: ERROR_LINE,
};
