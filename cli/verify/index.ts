// `plop-ralph verify`: the findings, and if asked the review, for work that a driver or anyone else did.
import type { Command } from "commander";
import { ensureIdentity } from "#core/commits.ts";
import { newRunId } from "#core/context.ts";
import { signalEnding } from "#core/ending.ts";
import { makeRunsFolder } from "#core/files.ts";
import { listenForSignals } from "#core/processes.ts";
import { findRunner } from "#core/runner.ts";
import { StandardStreams, type Terminal } from "#core/terminal.ts";
import { oneLine } from "#core/text.ts";
import { describeFinding } from "../../helpers/proof/finding.ts";
import { listOf } from "../../helpers/wording.ts";
import { json } from "../format.ts";
import { findControls } from "../run/controls.ts";
import { Lanes } from "../run/lanes/index.ts";
import { COMMANDS } from "../run/run.ts";
import { reviewers, runSettings } from "../run/settings.ts";
import { runItself } from "../run/tip-checks.ts";
import { openScaffold } from "../state/scaffold.ts";
import { examine, type Verification } from "./examine.ts";
import { findTargets } from "./targets.ts";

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
  override say(): void {}
  override pass(): void {}
}

function showVerification(terminal: Terminal, { target, ok, proof, findings, flags, review }: Verification): void {
  if (proof.includes("red-before-green")) terminal.say("  red before green: its tests fail without its code", "green");
  for (const { text, met, evidence } of review?.criteria ?? [])
    terminal.say(oneLine(`  ${met ? "met" : "NOT MET"}: ${text}. ${evidence}`), met ? "green" : "red");
  for (const [index, finding] of findings.entries()) {
    const stands = flags.includes(finding);
    terminal.say(
      oneLine(
        `  ${stands ? "finding" : "justified"}, ${finding.kind}: ${describeFinding(finding)}. ${review?.findings[index]?.evidence ?? ""}`,
      ).trimEnd(),
      stands ? "yellow" : "green",
    );
  }
  terminal.say(
    ok ? `${target} holds: ${proof.join(", ") || "there are no checks to run"}` : `${target} needs a look.`,
    ok ? "green" : "red",
  );
}

async function verify(word: string | undefined, options: { review?: boolean; json?: boolean }): Promise<void> {
  const repo = openScaffold();
  const terminal = options.json ? new OnlyWarnings() : new StandardStreams();
  const { targets, unknown } = findTargets(repo, word);
  const controls = findControls({ ...repo, terminal });
  const { prd } = controls;
  const [reviewer] = options.review ? reviewers(prd, {}) : [];
  if (reviewer && !prd.loop?.wrapper?.length) findRunner(repo, reviewer.runner);
  if (unknown.length) terminal.warn(`No commit is on record for ${listOf(unknown)}, so that work is not verified.`);
  const context = { ...repo, terminal, runId: newRunId(), branch: prd.branchName, interruption: listenForSignals() };
  // The experiments are commits, which need an author, and on a CI runner there may be none.
  ensureIdentity({ ...context, terminal: Object.create(terminal, { warn: { value: () => {} } }) });
  makeRunsFolder(repo.root);

  const lanes = new Lanes({ home: context, settings: () => runSettings(prd), guest: `verify-${process.pid}` });
  const examiner = { lanes, controls, reviewer, user: runItself(context, "verify") };
  const results: Verification[] = [];
  try {
    for (const target of targets) {
      terminal.say(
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
    lanes.close();
  }
  const ok = results.every((result) => result.ok);
  if (options.json) process.stdout.write(json({ version: 1, ok, results, unverified: unknown }));
  process.exitCode = ok ? 0 : 2;
}
