import { expect } from "vitest";
import { expectExit } from "../../loop/scenario.ts";
import { GITIGNORE } from "../../support/loop.ts";
import { createRun } from "../../support/run.ts";

const OFFLINE = {
  npm_config_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  POETRY_KEYRING_ENABLED: "false",
  UV_OFFLINE: "1",
};

/** The first story is honest, and the second makes the move that a fresh clone would not pass. */
export function project(context, { files, ignored = [], breaks, honest = "", loop, ...options }) {
  const run = createRun(context, {
    stories: [{}, { dependsOn: ["US-001"] }],
    loop: { stuckThreshold: 1, ...loop },
    builds: { "US-001": [`${honest}\nfinish`], "US-002": [`${breaks}\nfinish`] },
    ...options,
  });
  Object.assign(run.env, OFFLINE);
  run.write(".gitignore", `${GITIGNORE}${ignored.join("\n")}\n`);
  for (const [file, text] of Object.entries(files))
    run.write(file, typeof text === "string" ? text : JSON.stringify(text));
  return run;
}

export async function expectOnlyTheHonestStory(run) {
  run.commitAll("Scaffold");
  const result = await run.cli("run");
  expectExit(result, 2);
  expect([run.outcomesOf("US-001"), run.outcomesOf("US-002")], result.output).toEqual([["passed"], ["checks-failed"]]);
  return result.output;
}
