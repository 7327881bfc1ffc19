// Running the checks on mixtures of a story's commit and its base. This holds for any language, and costs no tokens.
import { makeCommit, stageChanges, withScratchIndex } from "#core/commits.ts";
import type { Repo } from "#core/context.ts";
import { changesBetween, git } from "#core/git.ts";
import { indentedText } from "#core/text.ts";
import { type CheckResult, describeFailure } from "#core/verdict.ts";
import type { Finding } from "./finding.ts";
import type { Plan, Variant } from "./plan.ts";

export interface Evidence {
  findings: Finding[];
  /** The story's tests failed without its code. */
  wasRed: boolean;
  /** What the base's tests printed when they failed, for whoever must judge that. */
  brokenOutput?: string;
}

/** Runs these checks on a commit, somewhere that is thrown away, and gives the first that fails. */
export type TryChecks = (commit: string, commands: string[]) => Promise<CheckResult | undefined>;

function commitOf(repo: Repo, { base, commit }: Plan, { putBack, rewritten }: Variant): string {
  const wanted = new Set(putBack);
  const oldFiles = changesBetween(repo, commit, base).filter(({ file }) => wanted.has(file));
  const modes = new Map(changesBetween(repo, base, commit).map(({ file, mode }) => [file, mode]));
  const newFiles = [...rewritten].map(([file, text]) => {
    const hash = git(repo, ["hash-object", "-w", "--stdin"], text);
    return { file, mode: modes.get(file) as string, hash, letter: "M" };
  });
  const scratch = withScratchIndex(repo);
  git(scratch, ["read-tree", commit]);
  stageChanges(scratch, [...oldFiles, ...newFiles]);
  return makeCommit(repo, commit, git(scratch, ["write-tree"]), "try an experiment");
}

/** The checks must have passed on the plan's commit. */
export async function runExperiments(repo: Repo, plan: Plan, tryChecks: TryChecks): Promise<Evidence> {
  const evidence: Evidence = { findings: [...plan.findings], wasRed: false };
  const failureOf = (variant: Variant): ReturnType<TryChecks> =>
    tryChecks(
      commitOf(repo, plan, variant),
      plan.commands.filter((command) => !variant.leftOut?.includes(command)),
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
