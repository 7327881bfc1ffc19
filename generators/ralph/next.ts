// The interview for --next: new stories on a new branch, in the loop that is there.

import { isBranchName } from "../../helpers/backlog/branch-name.ts";
import { storiesAfter } from "../../helpers/backlog/numbering.ts";
import { storyWarnings } from "../../helpers/backlog/story-warnings.ts";
import type { Prd, Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { Questionnaire } from "../../helpers/interview/questionnaire.ts";
import { askStoryList } from "../../helpers/interview/stories.ts";
import { chooseEdit, editsOf, storyEdits } from "../../helpers/interview/story-editor.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import type { GitFacts } from "../../helpers/scaffold/git-facts.ts";
import { clashingBranch, unusedBranch } from "../../helpers/scaffold/naming.ts";
import { listOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS, firstOutside, NEXT_FLAGS, REBUILD_FLAGS } from "../flags.ts";
import { describeChanges, draftJson } from "../interview/draft.ts";
import type { Interview } from "../interview/index.ts";
import { repeatCommand } from "../interview/repeat-command.ts";
import { planNext } from "./next-plan.ts";
import { QUESTIONS } from "./questions.ts";
import { askForImport } from "./scaffold.ts";

type Draft = RalphAnswers & { stories: Story[] };

function declineSettings(interviewer: Interviewer, answers: RalphAnswers): void {
  const name = firstOutside({ ...answers, next: undefined }, NEXT_FLAGS);
  if (!name) return;
  const remedy =
    name in REBUILD_FLAGS ? `Change it with \`${interviewer.commands.ralph} --rebuild-meta\`.` : "Drop it.";
  const flag = interviewer.nameOf(name, FLAGS[name]);
  throw new UserError(`The next feature keeps the loop's settings, so it cannot honour ${flag}. ${remedy}`);
}

function warningsAbout(git: GitFacts, { branchName, userStories }: Prd): string[] {
  const open = userStories.filter(({ status }) => status !== "passed").map(({ id }) => id);
  const isOnIt = git.currentBranch === branchName;
  const orElsewhere =
    !isOnIt && git.knownBranches.includes(branchName) ? ` If there is more on ${branchName}, merge that first.` : "";
  return [
    open.length > 0 && `Not passed, and archived with the rest: ${listOf(open)}.${orElsewhere}`,
    isOnIt &&
      `The new branch will start from ${branchName}, which is checked out. If you have merged that, switch to where you merged it first.`,
  ].filter((warning) => warning !== false);
}

export const interviewNext: Interview = async (interviewer, repo, given) => {
  const { commands } = interviewer;
  declineSettings(interviewer, given.answers);
  const { prd: old } = amendableScaffold(repo, commands.ralph, "The next feature");
  interviewer.warn(...warningsAbout(repo.git, old));

  // With checks given, an import offers none for the project.
  const imported = await askForImport(interviewer, repo, { ...given, answers: { ...given.answers, checks: [] } });
  const first = imported?.stories ?? [];
  let typed = given.answers.stories ?? [];
  if (first.length + typed.length === 0) typed = await askStoryList(interviewer);
  const stories = [...first, ...storiesAfter(first, typed)];

  const taken = [old.branchName, ...repo.git.knownBranches];
  const branchFault = (name: string): string | undefined => {
    const clash = taken.includes(name) ? name : clashingBranch(name, taken);
    if (clash) return `is taken by the branch ${clash}. The next feature needs a new one`;
    return QUESTIONS.branch.validate?.(name);
  };
  const fault = given.answers.branch && branchFault(given.answers.branch);
  if (fault) throw new UserError(`The name ${given.answers.branch} ${fault}.`);

  const { description, project, branchName = "" } = imported?.prefill ?? {};
  const hint = given.words.join(" ");
  if (given.answers.description) interviewer.ignoreHint(hint);
  const rows = {
    description: { ...QUESTIONS.description, default: () => hint || description || project || stories[0]?.title },
    audience: { ...QUESTIONS.audience, optional: true, default: () => old.audience },
    branch: {
      ...QUESTIONS.branch,
      validate: branchFault,
      default: (answers: RalphAnswers) =>
        isBranchName(branchName) && !branchFault(branchName)
          ? branchName
          : unusedBranch(answers.description ?? "", taken),
    },
  };
  const questions = new Questionnaire<keyof typeof rows, RalphAnswers, never>(interviewer, rows, undefined as never);
  const { from: _, ...settled } = await questions.settle(given.answers, ["description", "audience", "branch"]);

  let draft: Draft = { ...settled, ...(imported?.feature && { feature: imported.feature }), stories };
  for (;;) {
    const plan = planNext(repo, draft, commands);
    interviewer.print(`\nDraft of prd.json\n${draftJson(plan.prd)}\n\n${describeChanges(plan)}\n`);
    interviewer.warn(...storyWarnings(draft.stories));
    if (draft.dryRun || (await interviewer.approves("Looks good?"))) break;
    const settingEdits = editsOf(questions.edits(draft), (edited) => ({ ...edited, stories: draft.stories }));
    const ofStories = editsOf(storyEdits(interviewer, [], draft.stories), (edited) => ({ ...draft, stories: edited }));
    draft = await chooseEdit(interviewer, [...settingEdits, ...ofStories], draft);
  }
  const repeat = repeatCommand(commands.next, { ...draft, next: undefined }, draft.stories, imported);
  return { answers: { ...draft, project: old.project }, repeatCommand: repeat };
};
