// `plop-ralph verify`: the findings, and if asked the review, for work that a driver or anyone else did.

import type { Command } from "commander";
import { newRunId } from "../helpers/core/context.ts";
import { signalEnding } from "../helpers/core/ending.ts";
import { makeRunsFolder } from "../helpers/core/files.ts";
import { listenForSignals } from "../helpers/core/processes.ts";
import { findRunner } from "../helpers/core/runner.ts";
import type { ProgressTerminal } from "../helpers/core/terminal.ts";
import { StandardStreams } from "../helpers/core/terminal.ts";
import { oneLine } from "../helpers/core/text.ts";
import { ensureCommitter } from "../helpers/git/commits.ts";
import { openScaffold } from "../helpers/history/locate.ts";
import { describeRed } from "../helpers/proof/experiments.ts";
import { describeFinding } from "../helpers/proof/finding.ts";
import { findControls } from "../helpers/run/controls.ts";
import { COMMANDS } from "../helpers/run/endings.ts";
import { Lanes, logContext } from "../helpers/run/lanes/index.ts";
import { laneSettings, reviewers } from "../helpers/run/settings.ts";
import { examine, type Verification } from "../helpers/run/verify/examine.ts";
import { findTargets } from "../helpers/run/verify/targets.ts";
import { listOf, withoutFullStop } from "../helpers/text/wording.ts";
import { json } from "./views/format.ts";

const EXAMPLES = `
Exit 0: nothing was found. 1: it could not be done. 2: a check failed, a finding stands, or the reviewer objects.

Examples:
  plop-ralph verify 4 --review
  plop-ralph verify origin/main..HEAD --json`;

export function addVerify(program: Command): void {
  program
    .command("verify")
    .summary("Look for weakened, vacuous or missing tests in committed work")
    .description(
      "Runs the checks on the work in a fresh worktree, and then on parts of it, to see what its tests prove. It changes nothing, and costs no tokens without --review.",
    )
    .argument(
      "[ID | BASE..HEAD]",
      "A story that has passed, or a range of commits. The default is every story that has passed.",
    )
    .option("--review", "Also have the reviewer judge it. That is a paid call for each story.")
    .option("--json", "Print JSON.")
    .addHelpText("after", EXAMPLES)
    .action(verify);
}

/** Keeps stdout for the JSON. */
class OnlyWarnings extends StandardStreams {
  override print(): void {}
  override pass(): void {}
}

function showVerification(terminal: ProgressTerminal, verification: Verification): void {
  const { target, ok, proof, findings, review, seen, justified, outdated } = verification;
  const wasRed = proof.includes("red-before-green");
  const red = describeRed({ wasRed, seen: seen ?? undefined });
  if (red) terminal.print(`  ${red}`, wasRed ? "green" : "dim");
  if (outdated) terminal.print("  Its criteria have changed since it passed.", "yellow");
  for (const { text, met, evidence } of review?.criteria ?? [])
    terminal.print(
      oneLine(`  ${met ? "met" : "NOT MET"}: ${withoutFullStop(text)}. ${evidence}`),
      met ? "green" : "red",
    );
  for (const [index, finding] of findings.entries()) {
    const text = describeFinding(finding);
    const accepted = justified.find((answer) => answer.text === text);
    const label = !accepted ? "finding" : review ? "justified" : "justified when it landed";
    const evidence = (accepted ?? review?.findings[index])?.evidence ?? "";
    terminal.print(
      oneLine(`  ${label}, ${finding.kind}: ${withoutFullStop(text)}. ${evidence}`).trimEnd(),
      accepted ? "green" : "yellow",
    );
  }
  for (const { text, rule } of review?.concerns ?? [])
    terminal.print(
      oneLine(rule ? `  BREAKS THE RULE "${rule}": ${text}` : `  concern: ${text}`),
      rule ? "red" : "yellow",
    );
  terminal.print(
    ok ? `${target} holds: ${proof.join(", ") || "there are no checks to run"}` : `${target} needs a look.`,
    ok ? "green" : "red",
  );
}

async function verify(word: string | undefined, options: { review?: boolean; json?: boolean }): Promise<void> {
  const repo = await openScaffold();
  const terminal = options.json ? new OnlyWarnings() : new StandardStreams();
  const { targets, unknown, tip } = await findTargets(repo, word);
  const controls = await findControls({ ...repo, terminal });
  const { prd } = controls;
  const [reviewer] = options.review ? reviewers(prd, {}) : [];
  if (reviewer && !prd.loop?.wrapper?.length) findRunner(repo, reviewer.runner);
  if (unknown.length) terminal.warn(`No commit is on record for ${listOf(unknown)}, so that work is not verified.`);
  const context = { ...repo, terminal, runId: newRunId(), branch: prd.branchName, interruption: listenForSignals() };
  // The experiments are commits, which need an author, and on a CI runner there may be none.
  await ensureCommitter({ ...context, terminal: Object.create(terminal, { warn: { value: () => {} } }) });
  makeRunsFolder(repo.root);

  const lanes = new Lanes({ home: context, settings: () => laneSettings(controls), guest: `verify-${process.pid}` });
  const examiner = { lanes, controls, tip, reviewer, user: logContext(context, "verify") };
  const results: Verification[] = [];
  try {
    for (const target of targets) {
      terminal.print(
        oneLine(`${target.name} ${target.story.title} (${target.base.slice(0, 7)}..${target.commit.slice(0, 7)})`),
        "bold",
      );
      const result = await examine(examiner, target);
      process.exitCode = signalEnding(context.interruption, COMMANDS)?.exitCode;
      if (process.exitCode) return;
      results.push(result);
      showVerification(terminal, result);
    }
  } finally {
    await lanes.close();
  }
  const ok = results.every((result) => result.ok);
  if (options.json) process.stdout.write(json({ version: 1, ok, results, unverified: unknown }));
  process.exitCode = ok ? 0 : 2;
}
