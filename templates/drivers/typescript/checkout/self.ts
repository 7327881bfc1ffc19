// How a person starts this driver.
import type { Commands } from "../../../../helpers/core/ending.ts";

export const RUNTIME = process.versions.bun ? "ts" : "js";
export const SELF = RUNTIME === "ts" ? "bun run .ralph/ralph.ts" : "node .ralph/ralph.js";
export const COMMANDS: Commands = { run: SELF, retry: (id) => `${SELF} mark ${id} todo`, retriesAfresh: true };
