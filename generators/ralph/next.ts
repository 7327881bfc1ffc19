// The interview for --next: new stories on a new branch, in the loop that is there.

import { storyWarnings } from "../../helpers/backlog/story-warnings.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import { editUntilApproved } from "../../helpers/interview/approval.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { Questionnaire } from "../../helpers/interview/questionnaire.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { clashingBranch, suggestBranch } from "../../helpers/scaffold/naming.ts";
import { findMergedBase } from "../../helpers/scaffold/starting-point.ts";
import type { Validator } from "../../helpers/terminal/terminal.ts";
import { listOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS, firstOutside, NEXT_FLAGS, REBUILD_FLAGS } from "../flags.ts";
import { describeChanges, draftJson } from "../interview/draft.ts";
import type { Interview } from "../interview/index.ts";
import { repeatCommand } from "../interview/repeat-command.ts";
import { askForImport, draftEdits, firstDraft, gatherStories } from "./new-backlog.ts";
import { planNext } from "./next-plan.ts";
import { QUESTIONS } from "./questions.ts";

export const interviewNext: Interview = async (interviewer, repo, given) => {
  const { commands } = interviewer;
  refuseSettings(interviewer, given.answers);
  const { prd: old } = amendableScaffold(repo, commands.ralph, "The next feature");
  const taken = takenBranches(repo, old);
  refuseTakenBranch(given.answers.branch, taken);
  await describeStart(interviewer, repo, old);

  // With checks given, an import offers none for the project.
  const imported = await askForImport(interviewer, repo, { ...given, answers: { ...given.answers, checks: [] } });
  const stories = await gatherStories(interviewer, given.answers, imported);
  const { description, project, branchName } = imported?.prefill ?? {};
  const hint = given.words.join(" ");
  if (given.answers.description) interviewer.ignoreHint(hint);
  const faultInBranch = newBranchValidator(taken);
  const rows = {
    description: { ...QUESTIONS.description, default: () => hint || description || project || stories[0]?.title },
    audience: { ...QUESTIONS.audience, optional: true, default: () => old.audience },
    branch: {
      ...QUESTIONS.branch,
      validate: faultInBranch,
      default: (answers: RalphAnswers) =>
        branchName && !faultInBranch(branchName) ? branchName : suggestBranch([answers.description ?? ""], taken),
    },
  };
  const questions = new Questionnaire<keyof typeof rows, RalphAnswers, never>(interviewer, rows, undefined as never);
  const answers = await questions.settle(given.answers, ["description", "audience", "branch"]);

  const approved = await editUntilApproved(interviewer, await firstDraft(repo, answers, stories, imported), {
    show(draft) {
      const plan = planNext(repo, draft, commands);
      interviewer.print(`\nDraft of prd.json\n${draftJson(plan.prd)}\n\n${describeChanges(plan)}\n`);
      interviewer.warn(...storyWarnings(draft.stories));
    },
    edits: (draft) => draftEdits(interviewer, draft, questions.edits(draft)),
    isDryRun: answers.dryRun,
  });
  const repeat = repeatCommand(commands.next, { ...approved, next: undefined }, approved.stories, imported);
  return { answers: { ...approved, project: old.project }, repeatCommand: repeat };
};

export function takenBranches({ git }: RepoSnapshot, old: Prd): string[] {
  return [old.branchName, ...git.takenBranches];
}

export function refuseTakenBranch(name: string | undefined, taken: string[]): void {
  const fault = name && newBranchValidator(taken)(name);
  if (fault) throw new UserError(`The name ${name} ${fault}.`);
}

function newBranchValidator(taken: string[]): Validator {
  return (name) => {
    const clash = taken.includes(name) ? name : clashingBranch(name, taken);
    return clash
      ? `is taken by the branch ${clash}. The next feature needs a new one`
      : QUESTIONS.branch.validate?.(name);
  };
}

/** Says where the new branch will set out from, and what is left behind. */
export async function describeStart(interviewer: Interviewer, repo: RepoSnapshot, old: Prd): Promise<void> {
  const { git, mergedBase } = repo;
  const { branchName, userStories } = old;
  const open = userStories.filter(({ status }) => status !== "passed").map(({ id }) => id);
  if (git.checkedOutElsewhere.includes(branchName) && open.length > 0) {
    interviewer.print(`${branchName} goes on in another worktree, so this one gets a feature of its own.`);
  } else if (open.length > 0) {
    const mayHaveMore = git.currentBranch !== branchName && !mergedBase && git.takenBranches.includes(branchName);
    const advice = mayHaveMore ? ` If there is more on ${branchName}, merge that first.` : "";
    interviewer.warn(`Not passed, and archived with the rest: ${listOf(open)}.${advice}`);
  }

  if (mergedBase) {
    interviewer.print(`The last feature is merged into ${mergedBase.ref}, so the new branch sets out from there.`);
    return;
  }
  // A generator changes only files. The bin's commands switch branch, and so never come here with a merged base.
  const merged = await findMergedBase(repo);
  if (merged) {
    interviewer.warn(
      `The last feature is merged into ${merged.ref}, and the new branch would set out from ${git.currentBranch}. Use plop-ralph next, or first run: git switch --detach ${merged.ref}`,
    );
  } else if (git.currentBranch === branchName) {
    interviewer.warn(
      `${branchName} is not merged, so the new branch sets out from it. If it was merged on a remote, run git fetch first.`,
    );
  }
}

function refuseSettings(interviewer: Interviewer, answers: RalphAnswers): void {
  const name = firstOutside({ ...answers, next: undefined }, NEXT_FLAGS);
  if (!name) return;
  const remedy =
    name in REBUILD_FLAGS ? `Change it with \`${interviewer.commands.ralph} --rebuild-meta\`.` : "Drop it.";
  const flag = interviewer.nameOf(name, FLAGS[name]);
  throw new UserError(`The next feature keeps the loop's settings, so it cannot honour ${flag}. ${remedy}`);
}
