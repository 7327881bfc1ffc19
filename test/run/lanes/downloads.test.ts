// @module-tag slow
import { describe, expect, test } from "vitest";
import { isFailedDownload } from "../../../helpers/run/lanes/downloads.ts";
import { expectExit } from "../../loop/scenario.ts";
import { createRun } from "../../support/run.ts";
import { attemptsOf, once } from "../checks/support.ts";

describe.concurrent("a set-up that cannot download", () => {
  const offline = "echo 'npm error code ECONNRESET'; echo https://new.$(echo example)/a; exit 1";

  test("is tried again", async (context) => {
    const run = createRun(context, {
      loop: { setup: `[ $RALPH_LANE != 1 ] || ! ${once("struck")} || { ${offline}; }` },
    });
    expectExit(await run.cli("run"), 0, "could not download. It is tried again");
  });

  test("from a host that a story brought in sends that back with the output, but only after repeats", async (context) => {
    const run = createRun(context, {
      loop: { setup: `[ ! -e bad ] && { [ ! -e good ] || ! ${once("struck")}; } || { ${offline}; }` },
      builds: ["echo new.example >bad; finish", 'cp "$RALPH_BRIEF" "$STAGE/brief"; git mv bad good; finish'],
    });
    expectExit(await run.cli("run"), 0, "Running the set-up without the story");
    context.expect(attemptsOf(run, "US-001")).toEqual(["1 checks-failed", "2 passed"]);
    context.expect(run.staged("brief")).toContain("ECONNRESET");
  });

  test("from any other host ends the run, and costs the story nothing", async (context) => {
    const run = createRun(context, {
      loop: {
        setup: `test ! -e package.json || test -e "$STAGE/online" || { ${offline}; }`,
        maxWaitSeconds: 1,
        stuckThreshold: 1,
      },
      builds: ["echo {} >package.json; finish"],
    });
    expectExit(await run.cli("run"), 1, "could not download", "Check the network");
    run.write("../stage/online", "");
    expectExit(await run.cli("run"), 0);
    context.expect(attemptsOf(run, "US-001")).toEqual(["1 interrupted", "1 passed"]);
  });
});

test.for([
  ["npm error code EAI_AGAIN", true],
  [" ERR_PNPM_FETCH_503  GET https://registry.example/a: Service Unavailable - 503", true],
  ["error: Failed to fetch: `https://index.example/a`\n  Caused by: error sending request for url", true],
  ["dial tcp: lookup proxy.example: i/o timeout", true],
  ["npm error code E404", false],
  ["npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync", false],
])("%j is a failed download: %s", ([tail, isNetworks]) => {
  expect(isFailedDownload({ exitCode: 1, tail })).toBe(isNetworks);
});
