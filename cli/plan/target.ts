// Where a plan goes: into a new loop, the next feature of an old one, or the backlog that is there.

import type { RalphAnswers, Settings } from "../../generators/answers.ts";
import { AMEND_FLAGS, FLAGS, firstOutside, NEXT_FLAGS } from "../../generators/flags.ts";
import { showDraft } from "../../generators/ralph/messages.ts";
import { planLoop } from "../../generators/ralph/plan.ts";
import { type Facts, QUESTIONS, SETTING_NAMES } from "../../generators/ralph/questions.ts";
import { coveringAfter } from "../../helpers/backlog/feature.ts";
import { withFormerStories } from "../../helpers/backlog/removed-ids.ts";
import type { Prd, Story } from "../../helpers/backlog/types.ts";
import type { Repo } from "../../helpers/core/context.ts";
import { PRD } from "../../helpers/core/paths.ts";
import { indented } from "../../helpers/core/text.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { Questionnaire } from "../../helpers/interview/questionnaire.ts";
import { editsOf } from "../../helpers/interview/story-editor.ts";
import type { Plan } from "../../helpers/plan/plan-file.ts";
import { backlogOfPlan } from "../../helpers/plan/plan-file.ts";
import { backlogBranch, controlsOf, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { isRunLive } from "../../helpers/run/mailbox.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import { idsInHistory } from "../../helpers/scaffold/ids-in-history.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { refuseOddLayout } from "../../helpers/scaffold/inspect.ts";
import { readManifests } from "../../helpers/scaffold/manifests/index.ts";
import { unusedBranch } from "../../helpers/scaffold/naming.ts";
import type { Drafting } from "./draft.ts";

export interface Target extends Omit<Drafting, "conversation" | "isDryRun"> {
  /** Its settings say how the planner is called. */
  prd: Prd;
  /** What the planner reads, and what it is told of the backlog. */
  revision: string;
  context: string;
  existing: Story[];
  /** The backlog can move meanwhile, or is not in the checkout, so no generator can write it. */
  isBesideLoop?: boolean;
  answersFor(plan: Plan): RalphAnswers;
}

function declineSettings(
  interviewer: Interviewer,
  answers: RalphAnswers,
  honoured: Parameters<typeof firstOutside>[1],
): void {
  const name = firstOutside(answers, honoured);
  if (!name) return;
  throw new UserError(
    `This repo has a loop, whose settings a plan keeps, so it cannot honour ${interviewer.nameOf(name, FLAGS[name])}.`,
    "Drop it, or change the loop first with: plop-ralph --rebuild-meta",
  );
}

/** Only the agent is asked for. The other settings take their defaults, and the draft shows them. */
async function newLoop(
  interviewer: Interviewer,
  quiet: Interviewer,
  repo: RepoSnapshot,
  given: RalphAnswers,
): Promise<Target> {
  refuseOddLayout(repo);
  const manifests = await readManifests(repo.root, repo.subfolder);
  interviewer.warn(...manifests.warnings);
  const facts: Facts = { hint: "", imported: {}, manifests, root: repo.root, git: repo.git };
  const asking = new Questionnaire<keyof Settings, RalphAnswers, Facts>(interviewer, QUESTIONS, facts);
  const assuming = new Questionnaire<keyof Settings, RalphAnswers, Facts>(quiet, QUESTIONS, facts);
  const { from, shape, ...rest } = given;
  let settings = await asking.settle({ ...(given.agentCommand && { agent: "custom" }), ...rest }, [
    "agent",
    "agentCommand",
  ]);
  const others = SETTING_NAMES.filter((name) => !["agent", "agentCommand", "description", "branch"].includes(name));
  settings = await assuming.settle(settings, others);

  const answersFor = (plan: Plan): RalphAnswers => ({
    description: plan.title,
    branch: unusedBranch(plan.title, repo.git.knownBranches),
    ...settings,
    feature: plan.feature,
    stories: backlogOfPlan(plan, []),
  });
  const sketch = {
    description: "A plan",
    branch: unusedBranch("plan", repo.git.knownBranches),
    ...settings,
    stories: [{ title: "A plan" }],
  };
  return {
    prd: planLoop(repo, sketch, interviewer.commands).prd,
    revision: "HEAD",
    context: describeChecks(settings.checks ?? []),
    existing: [],
    answersFor,
    storiesOf: (plan) => backlogOfPlan(plan, []),
    showSettings: (plan) =>
      showDraft(interviewer, planLoop(repo, answersFor(plan), interviewer.commands), answersFor(plan), []),
    settingEdits: (plan) =>
      editsOf(asking.edits(answersFor(plan)), ({ feature, stories, ...edited }) => {
        settings = edited;
        return plan;
      }),
  };
}

export function describeChecks(checks: string[]): string {
  return checks.length ? `## The project's checks\n\n${indented(checks, Infinity)}` : "";
}

function nextFeature(
  interviewer: Interviewer,
  repo: RepoSnapshot,
  prd: Prd,
  given: RalphAnswers,
  context: string,
): Target {
  declineSettings(interviewer, given, NEXT_FLAGS);
  const taken = [prd.branchName, ...repo.git.knownBranches];
  if (given.branch && taken.includes(given.branch))
    throw new UserError(`The name ${given.branch} is taken. The next feature needs a new branch.`);
  const answersFor = (plan: Plan): RalphAnswers => ({
    next: true,
    dest: given.dest,
    description: given.description ?? plan.title,
    audience: given.audience ?? prd.audience,
    branch: given.branch ?? unusedBranch(plan.title, taken),
    feature: plan.feature,
    stories: backlogOfPlan(plan, []),
  });
  return {
    ...{ prd, revision: "HEAD", context, existing: [], answersFor },
    storiesOf: (plan) => backlogOfPlan(plan, []),
    showSettings: (plan) =>
      interviewer.print(`This starts the next feature, on ${answersFor(plan).branch}. The old stories are archived.`),
  };
}

export function describeBacklog({ userStories, feature }: Prd): string {
  const stories = userStories.slice(-100).map(({ id, title, status }) => `${id} (${status}) ${title}`);
  const notes = feature?.notes ? `\n\nWhat they share:\n\n${feature.notes}` : "";
  return `## The backlog so far\n\nPlan none of these again. Those that have passed are in the code.\n\n${indented(stories, Infinity)}${notes}`;
}

export async function findTarget(
  interviewer: Interviewer,
  quiet: Interviewer,
  place: Repo,
  repo: RepoSnapshot,
  given: RalphAnswers,
): Promise<Target> {
  const isBesideLoop = isRunLive(place) || (await backlogBranch(place)) !== undefined;
  if (!isBesideLoop && !repo.hasLoopFolder && !repo.files.get(PRD)) return newLoop(interviewer, quiet, repo, given);

  const { scaffold } = await readBacklogFile(place);
  const { prd } = amendableScaffold(scaffold, interviewer.commands.ralph, "A plan");
  const checks = describeChecks((await controlsOf(scaffold)).checks);
  const isFinished = prd.userStories.every(({ status }) => status === "passed");
  if (isFinished && !isBesideLoop && repo.git.currentBranch !== prd.branchName)
    return nextFeature(interviewer, repo, prd, given, checks);

  declineSettings(interviewer, given, AMEND_FLAGS);
  const existing = withFormerStories(prd, await idsInHistory(place, prd.branchName));
  const open = prd.userStories
    .filter(({ status }) => status === "todo" || status === "in_progress")
    .map(({ id }) => id);
  // The planner was told that the open stories will exist, and cannot name them.
  const afterOpen = (story: Story): Story =>
    story.dependsOn || story.status === "passed" || !open.length ? story : { ...story, dependsOn: open };
  const storiesOf = (plan: Plan): Story[] => backlogOfPlan(plan, existing).map(afterOpen);
  return {
    ...{ prd, existing, isBesideLoop, storiesOf },
    revision: scaffold.branch?.tip ?? "HEAD",
    context: [checks, describeBacklog(prd)].filter(Boolean).join("\n\n"),
    answersFor: (plan) => ({
      amend: true,
      dest: given.dest,
      feature: plan.feature,
      stories: coveringAfter(prd, storiesOf(plan)),
    }),
    showSettings: () => interviewer.print(`These are added to the backlog of ${prd.branchName}.`),
  };
}
