// The proof that `run` asks of a story, asked of work that is already committed.
import { failedCheck, parseChecks } from "#core/checks.ts";
import { PROMPT } from "#core/paths.ts";
import { refuse } from "#core/refusal.ts";
import { indentedText, secondsSince } from "#core/text.ts";
import type { CheckResult } from "#core/verdict.ts";
import type { Review } from "../../helpers/journal/types.ts";
import { readBlobs } from "../../helpers/proof/changes.ts";
import { type Evidence, runExperiments } from "../../helpers/proof/experiments.ts";
import { describeFinding, type Finding, type Proof } from "../../helpers/proof/finding.ts";
import { planProof } from "../../helpers/proof/plan.ts";
import { testPaths } from "../../helpers/proof/test-paths.ts";
import { addUsage, startAgent } from "../run/agents.ts";
import type { Controls } from "../run/controls.ts";
import { checkCommit, experimenter, onlyTheStorys } from "../run/lanes/checks.ts";
import type { Lane, Lanes, LaneUser } from "../run/lanes/index.ts";
import { askReviewer, type Question } from "../run/review/ask.ts";
import { objections } from "../run/review/form.ts";
import { type AgentChoice, runSettings } from "../run/settings.ts";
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
}

export interface Examiner {
  lanes: Lanes;
  user: LaneUser;
  controls: Controls;
  reviewer?: AgentChoice;
}

/** No story's change to the prompt lands, but anyone else's commits can take a check out of it. */
function droppedChecks({ root }: Lane, base: string, commit: string): Finding[] {
  const prompts = readBlobs(root, [`${base}:${PROMPT}`, `${commit}:${PROMPT}`]);
  const checksAt = (revision: string): string[] =>
    parseChecks(prompts.get(`${revision}:${PROMPT}`) ?? "", { warn() {} });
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
  const commands = [...controls.checks, ...(story.checks ?? [])];
  const checks = { commands, timeoutSeconds: story.timeoutSeconds ?? settings.timeoutSeconds };
  const plan = planProof(
    lane,
    { base, commit, commands },
    testPaths(settings.testPaths),
    onlyTheStorys(controls.checks, story),
  );
  plan.findings.push(...droppedChecks(lane, base, commit));
  const results = await checkCommit(lane, commit, checks);
  if (!commands.length || failedCheck(results)) return { checks: results, findings: plan.findings, wasRed: false };
  const tryChecks = experimenter(lane, checks.timeoutSeconds);
  const evidence = await runExperiments(lane, plan, tryChecks);
  // Checks that were red before the work are red without its code too, which says nothing of its tests.
  const wasGreenBefore = evidence.wasRed && !(await tryChecks(base, controls.checks));
  return { ...evidence, wasRed: wasGreenBefore, checks: results };
}

async function review(
  { lanes, user, controls }: Examiner,
  agent: AgentChoice,
  target: Target,
  evidence: Evidence,
): Promise<Review> {
  const began = Date.now();
  const timeoutSeconds = target.story.timeoutSeconds ?? runSettings(controls.prd).timeoutSeconds;
  let problem: string | undefined;
  let usage: Review["usage"];
  for (;;) {
    const question: Question = { ...target, evidence, controls, timeoutSeconds, problem };
    const reply = await lanes.use("review", user, (lane) =>
      askReviewer(lane, question, (call) => startAgent(lane, agent, call)),
    );
    usage = addUsage(usage, reply.agent.usage);
    if (reply.kind === "answered") return { agent: agent.name, seconds: secondsSince(began), usage, ...reply.answers };
    if (reply.kind === "failed" || problem || user.interruption.aborted) {
      const why = reply.kind === "failed" ? "could not work" : `left no usable form: ${reply.problem}`;
      refuse(
        `The reviewer, ${agent.name}, ${why}.\n${indentedText(reply.agent.tail)}`,
        `Its whole output is in ${user.log}`,
      );
    }
    problem = reply.problem;
  }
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
  const isJustified = (finding: Finding): boolean =>
    verdict?.findings.some(({ text, justified }) => justified && text === describeFinding(finding)) ?? false;
  const flags = evidence.findings.filter((finding) => !isJustified(finding));
  const shown: [Proof, boolean][] = [
    ["checks", isGreen && checks.length > 0],
    ["red-before-green", evidence.wasRed],
    ["reviewed", isAccepted],
  ];
  return {
    target: target.name,
    base: target.base,
    commit: target.commit,
    ok: isGreen && !flags.length && (!verdict || isAccepted),
    checks,
    proof: shown.filter(([, holds]) => holds).map(([proof]) => proof),
    findings: evidence.findings,
    flags,
    review: verdict,
  };
}
