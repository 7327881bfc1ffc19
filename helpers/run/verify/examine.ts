// The proof that `run` asks of a story, asked of work that is already committed.

import pLimit from "p-limit";
import { addUsage } from "../../agents/budget.ts";
import type { AgentChoice } from "../../agents/chosen.ts";
import { poolWithoutWaits } from "../../agents/pool.ts";
import { failedCheck, parseChecks } from "../../core/checks.ts";
import { PROMPT } from "../../core/paths.ts";
import { indentedText, secondsSince } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { readBlobs } from "../../git/objects.ts";
import type { Review } from "../../history/types.ts";
import { type Evidence, runExperiments } from "../../proof/experiments.ts";
import { describeFinding, type Finding, type Proof } from "../../proof/finding.ts";
import { planProof } from "../../proof/plan.ts";
import { isSameQuestion } from "../../proof/review-trailers.ts";
import { testPaths } from "../../proof/test-paths.ts";
import type { Controls } from "../controls.ts";
import { type Checked, checkCommit, checksFor, runExperiment, storyOnlyChecks } from "../lanes/checks.ts";
import type { Lane, Lanes, LaneUser } from "../lanes/index.ts";
import { stampOf } from "../proven.ts";
import { runSettings } from "../settings.ts";
import { objections } from "../steps/review-form.ts";
import type { Reviewing } from "../steps/reviewer.ts";
import { askReviewer } from "../steps/reviewer.ts";
import type { Target } from "./targets.ts";

/** An item of `verify --json`. Fields may be added, and none may change. */
export interface Verification {
  target: string;
  base: string;
  commit: string;
  /** The checks pass, no finding is left as a flag, and any reviewer found every criterion met. */
  ok: boolean;
  checks: CheckResult[];
  proof: Proof[];
  findings: Finding[];
  flags: Finding[];
  review: Review | null;
  /** Which of its own tests failed without its code, or else why none did. */
  seen: string | null;
  /** The findings that are no flags, each with the evidence of this review or of the one on record. */
  justified: Review["findings"];
  /** The story's criteria have changed since it passed. Only a new review can then make it ok. */
  outdated: boolean;
}

export interface Examiner {
  lanes: Lanes;
  user: LaneUser;
  controls: Controls;
  /** Where the backlog was read. */
  tip: string;
  reviewer?: AgentChoice;
}

/** No story's change to the prompt lands, but anyone else's commits can take a check out of it. */
async function droppedChecks(lane: Lane, base: string, commit: string): Promise<Finding[]> {
  const prompts = await readBlobs(lane, [`${base}:${PROMPT}`, `${commit}:${PROMPT}`]);
  const checksAt = (revision: string): string[] =>
    parseChecks(String(prompts.get(`${revision}:${PROMPT}`) ?? ""), { warn() {} });
  return checksAt(base)
    .filter((command) => !checksAt(commit).includes(command))
    .map((command) => ({ kind: "changed-checks", file: PROMPT, detail: `lost the check \`${command}\`` }));
}

async function gatherEvidence(
  { controls }: Examiner,
  lane: Lane,
  { story, base, commit }: Target,
): Promise<Evidence & { checks: CheckResult[] }> {
  const settings = runSettings(controls.prd);
  const checks = checksFor(controls, story);
  const { commands } = checks;
  const plan = await planProof(
    lane,
    { base, commit, commands },
    testPaths(settings.testPaths),
    storyOnlyChecks(controls.checks, story),
  );
  plan.findings.push(...(await droppedChecks(lane, base, commit)));
  const { results } = await checkCommit(lane, commit, checks);
  if (!commands.length || failedCheck(results)) return { checks: results, findings: plan.findings, wasRed: false };
  // There is one lane, so the experiments take turns.
  const inTurn = pLimit(1);
  const evidence = await runExperiments(lane, plan, results, (experiment) =>
    inTurn(async () => {
      const run = (): Promise<Checked> => runExperiment(lane, commit, experiment.commit, experiment);
      const first = await run();
      const { results, output } = experiment.mustBeSure && failedCheck(first.results) ? await run() : first;
      return { failed: failedCheck(results), output };
    }),
  );
  return { ...evidence, checks: results };
}

async function review(
  { lanes, user, controls, tip }: Examiner,
  agent: AgentChoice,
  target: Target,
  evidence: Evidence,
): Promise<Review> {
  const began = Date.now();
  let usage: Review["usage"];
  const reviewing: Reviewing = {
    agents: poolWithoutWaits(user.terminal, runSettings(controls.prd)),
    choices: [agent],
    onEnd(_, __, used) {
      usage = addUsage(usage, used);
    },
  };
  const reply = await lanes.use("review", user, (lane) =>
    askReviewer(lane, { ...target, evidence, controls, tip }, reviewing),
  );
  if (reply.kind === "answered") return { agent: agent.name, seconds: secondsSince(began), usage, ...reply.answer };
  const why = reply.kind === "stopped" ? "could not work" : `left no usable form: ${reply.problem}`;
  refuse(`The reviewer, ${agent.name}, ${why}.\n${indentedText(reply.tail)}`, `Its whole output is in ${user.log}`);
}

export async function examine(examiner: Examiner, target: Target): Promise<Verification> {
  const { checks, ...evidence } = await examiner.lanes.use("check", examiner.user, (lane) =>
    gatherEvidence(examiner, lane, target),
  );
  const isGreen = !failedCheck(checks);
  const { reviewer, user } = examiner;
  const verdict =
    reviewer && isGreen && !user.interruption.aborted ? await review(examiner, reviewer, target, evidence) : null;
  const isAccepted = verdict !== null && !objections(verdict).length;
  const justificationOf = (finding: Finding): Review["findings"][number] | undefined => {
    const text = describeFinding(finding);
    const answers = verdict?.findings ?? target.justified;
    const answer = answers.find((one) => one.justified && one.kind === finding.kind && isSameQuestion(one.text, text));
    return answer && { ...answer, text };
  };
  const flags = evidence.findings.filter((finding) => !justificationOf(finding));
  return {
    target: target.name,
    base: target.base,
    commit: target.commit,
    ok: isGreen && !flags.length && (verdict ? isAccepted : !target.isOutdated),
    checks,
    proof: stampOf(evidence, isGreen && checks.length > 0, isAccepted ? 0 : undefined).proof,
    findings: evidence.findings,
    flags,
    review: verdict,
    seen: evidence.seen ?? null,
    justified: evidence.findings.flatMap((finding) => justificationOf(finding) ?? []),
    outdated: target.isOutdated ?? false,
  };
}
