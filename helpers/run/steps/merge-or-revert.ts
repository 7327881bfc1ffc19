// A merge or a revert with no agent: git makes the commit, and the checks run on it.

import type { NamedChange } from "../../backlog/merge-or-revert.ts";
import { settingsOf } from "../../core/prd.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import { describeFailure } from "../../core/verdict.ts";
import { ownCommit } from "../../git/own-commits.ts";
import { treeOf } from "../../git/trees.ts";
import type { Controls } from "../controls.ts";
import { controlsAt } from "../controls.ts";
import { logContext } from "../lanes/index.ts";
import { mergeOrRevert } from "../lanes/merge-or-revert.ts";
import type { TipJob, TriedChange } from "../ports.ts";
import type { StepContext } from "./context.ts";
import { checkerFor } from "./context.ts";

/** The project's checks, and those of every story that has passed. */
function allChecks({ checks, prd }: Controls): string[] {
  const passed = prd.userStories.filter(({ status }) => status === "passed");
  return [...new Set([...checks, ...passed.flatMap((story) => story.checks ?? [])])];
}

export async function tryChange(context: StepContext, change: NamedChange, job: TipJob): Promise<TriedChange> {
  const { home, lanes } = context;
  const { tip, mayWait } = job;
  const verb = change.merges ? "merge" : "revert";
  const user = { ...logContext(home, verb), mayWait, priority: 0, setPhase() {} };
  const start = await lanes.use("merge", user, (lane) => mergeOrRevert(lane, tip, change));
  if (start.commit === tip) return { kind: "needless" };
  if (start.conflicts.length) return { kind: "conflict", files: start.conflicts };

  const commit = await ownCommit(home, start.parents, await treeOf(home, start.commit), `${verb} ${change.name}`);
  const controls = await controlsAt(home, commit);
  const checks = { commands: allChecks(controls), timeoutSeconds: settingsOf(controls.prd).timeoutSeconds };
  if (checks.commands.length) home.terminal.print(`Running the checks on the ${verb} of ${change.name}.`);
  const checker = checkerFor(context, user);
  const { failed, results } = await checker.settle({ commit, ...checks });
  if (failed) home.terminal.print(`Running them without the ${verb}.`);
  const atTip = failed && (await checker.settle({ commit: tip, ...checks, commands: allChecks(job.controls) }));

  if (home.interruption.aborted) refuse(`The ${verb} was interrupted. The branch is as it was.`);
  if (!failed)
    return { kind: "green", candidate: { parent: tip, commit, checks: results, stamp: { proof: [], flags: [] } } };
  if (atTip?.failed) {
    refuse(
      `Nothing was changed. With or without the ${verb}, the checks fail. On ${home.branch} as it is, ${describeFailure(atTip.failed)}:\n${indentedText(atTip.failed.tail ?? "")}`,
      "Fix that, then run this again.",
    );
  }
  return {
    kind: "red",
    check: failed,
    isStorysOwn: !controls.checks.includes(failed.command) && checks.commands.includes(failed.command),
  };
}
