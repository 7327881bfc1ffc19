// The next feature: new stories on a new branch, in the loop that is there. Only prd.json changes.
import { writeOf } from "../../helpers/files/changes.ts";
import type { Commands, Interviewer } from "../../helpers/interview/interviewer.ts";
import { Questionnaire } from "../../helpers/interview/questionnaire.ts";
import { askStoryList } from "../../helpers/interview/stories.ts";
import { chooseEdit, editsOf, storyEdits } from "../../helpers/interview/story-editor.ts";
import { withAudience } from "../../helpers/prd/audience.ts";
import { isBranchName } from "../../helpers/prd/branch-name.ts";
import { storiesAfter } from "../../helpers/prd/numbering.ts";
import { PRD_FILE, readPrd } from "../../helpers/prd/read.ts";
import { serializePrd } from "../../helpers/prd/serialize.ts";
import { storyWarnings } from "../../helpers/prd/story-warnings.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import { prdProblems, refuseInvalidDraft, summarizeProblems } from "../../helpers/prd/validate.ts";
import { amendableScaffold } from "../../helpers/repo/amendable.ts";
import { planArchive } from "../../helpers/repo/archive.ts";
import { currentBranch, knownBranches } from "../../helpers/repo/git.ts";
import type { Repo } from "../../helpers/repo/inspect.ts";
import { PROGRESS_FILE } from "../../helpers/repo/layout.ts";
import { clashingBranch, unusedBranch } from "../../helpers/repo/naming.ts";
import { backlogElsewhere } from "../../helpers/repo/other-branch.ts";
import { UserError } from "../../helpers/user-error.ts";
import { listOf } from "../../helpers/wording.ts";
import type { Plan } from "../actions/plan.ts";
import type { RalphAnswers } from "../answers.ts";
import { FLAGS, firstOutside, NEXT_FLAGS, REBUILD_FLAGS } from "../flags.ts";
import { describeFlags } from "../interview/command-line.ts";
import { describeChanges, draftJson } from "../interview/draft.ts";
import type { Interview } from "../interview/index.ts";
import { repeatCommand } from "../interview/repeat-command.ts";
import { waysToRun } from "./messages.ts";
import { QUESTIONS } from "./questions.ts";
import { askForImport } from "./scaffold.ts";

type Draft = RalphAnswers & { stories: Story[] };

export function nextUsage({ next }: Commands): string {
  return `Usage: ${next} [what you are building] [flags]

Archives the stories, and takes new ones for a new branch. The agent, the checks,
the settings, your rules and what the agents have learned all stay.

${describeFlags(NEXT_FLAGS)}

Examples
  ${next} --from tasks/labels.md
  ${next} "Labels" --yes --story "Label a task" \\
    --criterion "todo label 1 home labels the first task"`;
}

function prdOf(old: Prd, { description = "", audience = "", branch = "", stories = [] }: RalphAnswers): Prd {
  const described = { description: withAudience(description, audience), audience: audience || undefined };
  return { ...old, ...described, branchName: branch, userStories: storiesAfter([], stories) };
}

export function planNext(repo: Repo, answers: RalphAnswers, commands: Commands): Plan & { prd: Prd } {
  const { root, files } = repo;
  const { prd: old, runtime } = amendableScaffold(repo, commands.ralph, "The next feature");
  const prd = prdOf(old, answers);
  refuseInvalidDraft(prd);
  const archive = planArchive(repo, [PRD_FILE, PROGRESS_FILE]);
  return {
    root,
    archive: archive?.writes ?? [],
    removals: [],
    writes: [writeOf(files, PRD_FILE, serializePrd(prd))],
    guarded: [PRD_FILE],
    watched: [],
    checks: [{ name: "prd.json exists and is valid", problem: () => summarizeProblems(prdProblems(readPrd(root))) }],
    closingMessage:
      () => `✅ The next feature of ${prd.project} is ready. The agent, checks, settings, rules and lessons are kept.
   Branch:   ${prd.branchName} (the loop creates it)
   Archive:  ${archive?.folder}/

${waysToRun(root, prd, runtime)}`,
    prd,
  };
}

function declineSettings(interviewer: Interviewer, answers: RalphAnswers): void {
  const name = firstOutside({ ...answers, next: undefined }, NEXT_FLAGS);
  if (!name) return;
  const remedy =
    name in REBUILD_FLAGS ? `Change it with \`${interviewer.commands.ralph} --rebuild-meta\`.` : "Drop it.";
  const flag = interviewer.nameOf(name, FLAGS[name]);
  throw new UserError(`The next feature keeps the loop's settings, so it cannot honour ${flag}. ${remedy}`);
}

function warningsAbout(root: string, { branchName, userStories }: Prd): string[] {
  const open = userStories.filter(({ status }) => status !== "passed").map(({ id }) => id);
  const isOnIt = currentBranch(root) === branchName;
  const orElsewhere =
    !isOnIt && knownBranches(root).includes(branchName) ? ` If there is more on ${branchName}, merge that first.` : "";
  return [
    open.length > 0 && `Not passed, and archived with the rest: ${listOf(open)}.${orElsewhere}`,
    isOnIt &&
      `The new branch will start from ${branchName}, which is checked out. If you have merged that, switch to where you merged it first.`,
  ].filter((warning) => warning !== false);
}

export const interviewNext: Interview = async (interviewer, repo, given) => {
  const { commands } = interviewer;
  declineSettings(interviewer, given.answers);
  const elsewhere = !repo.files.get(PRD_FILE) && backlogElsewhere(repo.root);
  if (elsewhere) throw new UserError(`There is no prd.json here. ${elsewhere} Or merge it into this one first.`);
  const { prd: old } = amendableScaffold(repo, commands.ralph, "The next feature");
  interviewer.warn(...warningsAbout(repo.root, old));

  // With checks given, an import offers none for the project.
  const imported = await askForImport(interviewer, repo, { ...given, answers: { ...given.answers, checks: [] } });
  const first = imported?.stories ?? [];
  let typed = given.answers.stories ?? [];
  if (first.length + typed.length === 0) typed = await askStoryList(interviewer);
  const stories = [...first, ...storiesAfter(first, typed)];

  const taken = [old.branchName, ...knownBranches(repo.root)];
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

  let draft: Draft = { ...settled, stories };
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
