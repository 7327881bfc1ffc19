// Running the checks on mixtures of a story's commit and its base. This holds for any language, and costs no tokens.

import type { Repo } from "../core/context.ts";
import { indentedText } from "../core/text.ts";
import { type CheckResult, describeFailure } from "../core/verdict.ts";
import { makeCommit } from "../git/commits.ts";
import { changesBetween } from "../git/refs.ts";
import { treeWithChanges, writeBlob } from "../git/trees.ts";
import type { Finding } from "./finding.ts";
import type { Plan, Variant } from "./plan.ts";

export interface Evidence {
  findings: Finding[];
  /** The story's tests failed without its code. */
  wasRed: boolean;
  /** What the base's tests printed when they failed, for whoever must judge that. */
  brokenOutput?: string;
}

/** Runs these checks on a commit, somewhere that is thrown away, and gives the first that fails. A red that would count against the story must be sure. */
export type TryChecks = (commit: string, commands: string[], mustBeSure: boolean) => Promise<CheckResult | undefined>;

async function commitOf(repo: Repo, { base, commit }: Plan, { putBack, rewritten }: Variant): Promise<string> {
  const wanted = new Set(putBack);
  const changes = (await changesBetween(repo, commit, base)).filter(({ file }) => wanted.has(file));
  const modes = new Map((await changesBetween(repo, base, commit)).map(({ file, mode }) => [file, mode]));
  for (const [file, text] of rewritten)
    changes.push({ file, mode: modes.get(file) as string, hash: await writeBlob(repo, text), letter: "M" });
  return makeCommit(repo, commit, await treeWithChanges(repo, commit, changes), "try an experiment");
}

/** The checks must have passed on the plan's commit. */
export async function runExperiments(repo: Repo, plan: Plan, tryChecks: TryChecks): Promise<Evidence> {
  const evidence: Evidence = { findings: [...plan.findings], wasRed: false };
  const failureOf = async (variant: Variant): ReturnType<TryChecks> =>
    tryChecks(
      await commitOf(repo, plan, variant),
      plan.commands.filter((command) => !variant.leftOut?.includes(command)),
      variant === plan.oldTests,
    );
  const broken = plan.oldTests && (await failureOf(plan.oldTests));
  if (broken) {
    const exits = plan.oldTests?.failsExits ? ", and its new exits made to fail" : "";
    const detail = `with the earlier tests and check settings put back${exits}, ${describeFailure(broken)}`;
    evidence.findings.push({ kind: "broke-tests", file: "", detail });
    evidence.brokenOutput = broken.tail && indentedText(broken.tail);
  }
  if (plan.oldCode) {
    evidence.wasRed = (await failureOf(plan.oldCode)) !== undefined;
    if (!evidence.wasRed)
      evidence.findings.push({ kind: "vacuous-tests", file: "", detail: "its tests also pass without its code" });
  }
  return evidence;
}
