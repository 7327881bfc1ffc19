import { defineConfig } from "vitest/config";
import { IS_FULL_RUN } from "./test/support/sample.ts";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // The real agent CLIs need their own install and a network namespace: `npm run test:agents`.
    exclude: ["test/real-agents/**"],
    tags: [
      {
        name: "slow",
        description: "It plays whole runs, or starts a real package manager or compiler.",
        skip: !IS_FULL_RUN,
      },
    ],
    globalSetup: "test/support/bundle-bin.ts",
    // Each test has its own sandbox, so the files can share what they import.
    isolate: false,
    // Tests start real processes, so the limit is only there to end a hang.
    testTimeout: 180_000,
    hookTimeout: 300_000,
    maxWorkers: "100%",
    maxConcurrency: 3,
  },
});
