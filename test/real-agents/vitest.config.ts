import { defineConfig } from "vitest/config";
import { assertIsolated } from "./isolation.ts";

assertIsolated();

export default defineConfig({
  test: {
    include: ["test/real-agents/*.test.ts"],
    globalSetup: "test/support/bundle-bin.ts",
    reporters: "verbose",
    // The limit is only there to end a hang.
    testTimeout: 180_000,
    maxConcurrency: 3,
  },
});
