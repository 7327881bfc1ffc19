// Running a project's tests on variants of a story's commit. This costs no tokens.

import type { Repo } from "../core/context.ts";
import { indentedText } from "../core/text.ts";
import { type CheckResult, describeFailure } from "../core/verdict.ts";
import type { Finding } from "./finding.ts";
import type { Mutation } from "./mutations.ts";
import { failedOwnTest } from "./own-tests.ts";
import type { Plan } from "./plan.ts";
import { failedToLoad, missedAName } from "./test-output.ts";
import { commitVariant, type Variant } from "./variant.ts";

export interface Evidence {
  findings: Finding[];
  /** One of the story's own tests was seen to fail without its code. */
  wasRed: boolean;
  /** Which test that was and how, or else why none was. */
  seen?: string;
  /** What the base's tests printed when they failed, for whoever must judge that. */
  brokenOutput?: string;
}

export interface Experiment {
  commit: string;
  commands: string[];
  /** For all of the commands together. */
  timeoutSeconds: number;
  /** A red would count against the story, so it is repeated first. */
  mustBeSure: boolean;
}

export interface Outcome {
  failed?: CheckResult;
  /** All that the failed command printed. */
  output?: string;
}

/** Runs the commands somewhere that is thrown away, up to the first that fails. It is called for several at once. */
export type RunExperiment = (experiment: Experiment) => Promise<Outcome>;

type Try = (variant: Variant) => Promise<Outcome>;

const TIMES_THE_BASELINE = 3;
/** Three times a very short run would be used up by a busy machine alone. */
const LEAST_SECONDS = 15;

/** If one throws, the others still end first, so that none is left running in its lane. */
async function together<Work extends readonly unknown[] | []>(
  work: Work,
): Promise<{ [Key in keyof Work]: Awaited<Work[Key]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

async function tryOldTests({ oldTests }: Plan, run: Try): Promise<Pick<Evidence, "findings" | "brokenOutput">> {
  const { failed } = oldTests ? await run(oldTests) : {};
  // The limit is short, so running out of it shows nothing.
  if (!failed || failed.timedOut) return { findings: [] };
  const exits = oldTests?.failsExits ? ", and its new exits made to fail" : "";
  const detail = `with the earlier tests and check settings put back${exits}, ${describeFailure(failed)}`;
  return {
    findings: [{ kind: "broke-tests", file: "", detail }],
    brokenOutput: failed.tail && indentedText(failed.tail),
  };
}

/** What one run without some of the story's code shows of its tests. `mayLackNames` if that took any away. */
function judge(plan: Plan, { failed, output = "" }: Outcome, condition: string, mayLackNames: boolean): Evidence {
  const notRed = (why: string): Evidence => ({ findings: [], wasRed: false, seen: `${condition}, ${why}` });
  if (!failed) return { findings: [], wasRed: false };
  if (failed.timedOut) return notRed("the tests ran out of time");
  if (failedToLoad(output)) return notRed("the tests do not load");
  if (mayLackNames && missedAName(output)) return notRed("the tests miss a name, whatever they assert");
  const test = failedOwnTest(plan.ownTests, failed.command, output);
  if (!test) return notRed(`${describeFailure(failed)}, and named no test of its own as failed`);
  return { findings: [], wasRed: true, seen: `"${test}" fails ${condition}` };
}

async function tryOwnTests(plan: Plan, run: Try): Promise<Evidence> {
  const tryMutation = async ({ rewritten, condition, ifUnnoticed }: Mutation): Promise<Evidence> => {
    const outcome = await run({ putBack: [], rewritten });
    return outcome.failed ? judge(plan, outcome, condition, false) : { findings: ifUnnoticed, wasRed: false };
  };
  const [oldCode, emptied] = await together([
    plan.oldCode && run(plan.oldCode),
    plan.emptied && tryMutation(plan.emptied),
  ]);
  if (oldCode && !oldCode.failed) {
    const vacuous: Finding = { kind: "vacuous-tests", file: "", detail: "its tests also pass without its code" };
    return { findings: [vacuous], wasRed: false };
  }

  // Tests that miss a whole function need no finer look.
  const knockouts = emptied?.findings.length ? [] : await together(plan.knockouts.map(tryMutation));
  const all = [oldCode && judge(plan, oldCode, "without its code", true), emptied, ...knockouts].filter(
    (evidence) => evidence !== undefined,
  );
  const { wasRed = false, seen } = all.find(({ wasRed }) => wasRed) ?? all.find(({ seen }) => seen) ?? {};
  return { findings: all.flatMap(({ findings }) => findings), wasRed, seen };
}

/** `baseline` is how the checks passed on the plan's commit. */
export async function runExperiments(
  repo: Repo,
  plan: Plan,
  baseline: CheckResult[],
  runExperiment: RunExperiment,
): Promise<Evidence> {
  const run: Try = async (variant) => {
    const wanted = plan.testCommands.filter(({ check }) => !variant.leftOut?.includes(check));
    const seconds = baseline
      .filter(({ command }) => wanted.some(({ check }) => check === command))
      .reduce((sum, result) => sum + result.seconds, 0);
    return runExperiment({
      commit: await commitVariant(repo, plan, variant),
      commands: wanted.map(({ command }) => command),
      timeoutSeconds: Math.max(Math.ceil(TIMES_THE_BASELINE * seconds), LEAST_SECONDS),
      mustBeSure: variant === plan.oldTests,
    });
  };
  const [old, own] = await together([tryOldTests(plan, run), tryOwnTests(plan, run)]);
  return { ...old, ...own, findings: [...plan.findings, ...old.findings, ...own.findings] };
}

/** One line on whether the story is red before green. Nothing if that was not tried, or a finding says it all. */
export function describeRed({ wasRed, seen }: Pick<Evidence, "wasRed" | "seen">): string | undefined {
  return seen && `${wasRed ? "red before green" : "not shown red before green"}: ${seen}`;
}
