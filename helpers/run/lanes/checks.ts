// Running the checks on one commit, in a lane where no agent has been.

import { appendFileSync, writeFileSync } from "node:fs";
import type { Story } from "../../backlog/types.ts";
import { runChecks, runQuietly } from "../../core/checks.ts";
import { readText } from "../../core/files.ts";
import type { Change } from "../../core/git-output.ts";
import { WORK_PATHS } from "../../core/paths.ts";
import { settingsOf } from "../../core/prd.ts";
import { throughShell } from "../../core/programs.ts";
import { plain } from "../../core/text.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { git, tryGit } from "../../git/client.ts";
import { makeCommit } from "../../git/commits.ts";
import { changesBetween } from "../../git/refs.ts";
import { excerptOfFailure, failedThoughNoTestDid } from "../../proof/test-output.ts";
import type { Controls } from "../controls.ts";
import { checkOut } from "./checkout.ts";
import type { Lane } from "./index.ts";
import { restoreRepository } from "./repository.ts";
import { setUp, setUpVariant } from "./setup.ts";
import { bringHome } from "./transfer.ts";

export interface Checks {
  commands: string[];
  timeoutSeconds: number;
}

export function checksFor({ prd, checks }: Controls, story: Story): Checks {
  const commands = [...checks, ...(story.checks ?? [])];
  return { commands, timeoutSeconds: story.timeoutSeconds ?? settingsOf(prd).timeoutSeconds };
}

export function storyOnlyChecks(projectsChecks: string[], { checks = [] }: Story): string[] {
  return checks.filter((command) => !projectsChecks.includes(command));
}

export interface Checked {
  results: CheckResult[];
  /** The tracked files that the checks changed, as they left them. */
  rewritten?: Change[];
  /** In an experiment, all that the failed command printed. */
  output?: string;
}

async function keepRewrittenFiles(lane: Lane, commit: string): Promise<Change[] | undefined> {
  restoreRepository(lane);
  const status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all", "--", ...WORK_PATHS];
  if (!(await tryGit(lane, status)).out) return undefined;
  await tryGit(lane, ["add", "--update", "--", ...WORK_PATHS]);
  const rewritten = await makeCommit(lane, commit, await git(lane, ["write-tree"]), "keep what the checks changed");
  await bringHome(lane, [rewritten], [commit]);
  return (await changesBetween(lane, commit, rewritten)).filter(({ letter }) => letter !== "A");
}

/** A set-up that fails counts as a failed check, since the commit may be what broke it. */
export async function checkCommit(lane: Lane, commit: string, checks: Checks): Promise<Checked> {
  if (!checks.commands.length) return { results: [] };
  const failedSetup = await setUp(lane, await checkOut(lane, commit));
  if (failedSetup) return { results: [failedSetup] };
  const results = await runChecks(lane, checks.commands, checks.timeoutSeconds, lane.log);
  return { results, rewritten: await keepRewrittenFiles(lane, commit) };
}

/**
 * Runs checks on a variant of a commit, with that commit's dependencies. They are often meant to fail, so nothing is
 * shown. Their time limit is for all of them together.
 */
export async function runExperiment(lane: Lane, original: string, variant: string, checks: Checks): Promise<Checked> {
  const file = `${lane.stateFolder}/experiment.log`;
  const failedSetup = await setUpVariant(lane, original, variant);
  if (failedSetup) return { results: [failedSetup] };
  let secondsLeft = checks.timeoutSeconds;
  for (const command of checks.commands) {
    writeFileSync(file, "");
    const result = await runQuietly(lane, command, throughShell(command), Math.max(secondsLeft, 1), file);
    secondsLeft -= result.seconds;
    const logged = plain(readText(file));
    appendFileSync(lane.log, logged);
    // The log starts with the command, which is no part of what it printed.
    const output = logged.replace(`$ ${command}\n`, "");
    if (result.timedOut || (result.exitCode !== 0 && !failedThoughNoTestDid(output)))
      return { results: [{ ...result, tail: excerptOfFailure(output, result.tail ?? "") }], output };
  }
  return { results: [] };
}
