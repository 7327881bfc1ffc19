// Where a plan goes: into a new loop, the next feature of an old one, or the backlog that is there.

import type { RalphAnswers, Settings } from "../../generators/answers.ts";
import { AMEND_FLAGS, FLAGS, type FlagTable, firstOutside, NEXT_FLAGS } from "../../generators/flags.ts";
import { showDraft } from "../../generators/ralph/messages.ts";
import { describeStart, refuseTakenBranch, takenBranches } from "../../generators/ralph/next.ts";
import { planLoop } from "../../generators/ralph/plan.ts";
import { type Facts, QUESTIONS, SETTING_NAMES } from "../../generators/ralph/questions.ts";
import { isSettled } from "../../helpers/backlog/edits.ts";
import { coveringAfter } from "../../helpers/backlog/feature.ts";
import { withFormerStories } from "../../helpers/backlog/removed-ids.ts";
import type { Prd, Story } from "../../helpers/backlog/types.ts";
import { RULES } from "../../helpers/core/paths.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { Questionnaire } from "../../helpers/interview/questionnaire.ts";
import { editsOf } from "../../helpers/interview/story-editor.ts";
import { backlogOfPlan, type Plan } from "../../helpers/plan/plan-file.ts";
import { type CommandContext, controlsOf, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import { idsInHistory } from "../../helpers/scaffold/ids-in-history.ts";
import { promptFactsOf, type RepoSnapshot, refuseOddLayout } from "../../helpers/scaffold/inspect.ts";
import { readManifests } from "../../helpers/scaffold/manifests/index.ts";
import { suggestBranch } from "../../helpers/scaffold/naming.ts";
import { withoutPlan } from "../../helpers/scaffold/plan-in-rules.ts";
import { normalizeText } from "../../helpers/scaffold/prompt/text.ts";
import { baseBranchToRecord } from "../../helpers/scaffold/starting-point.ts";
import { appendStories } from "../amend.ts";
import { writeAnswers } from "../next.ts";
import { describeBacklog, describeChecks, joinParagraphs } from "./context.ts";
import type { Drafting } from "./draft.ts";

export interface PlanCommand {
  place: CommandContext;
  repo: RepoSnapshot;
  interviewer: Interviewer;
  given: RalphAnswers;
}

export interface Target extends Omit<Drafting, "conversation" | "isDryRun"> {
  /** Its settings say how the planner is called. */
  prd: Prd;
  /** What the planner reads, and what it is told. */
  revision: string;
  rules: string;
  context: string;
  /** The stories that the plan's will follow. */
  existing: Story[];
  write(plan: Plan): Promise<void>;
}

const AGENT_SETTINGS: (keyof Settings)[] = ["agent", "agentCommand"];
const NOT_FROM_DEFAULTS: (keyof Settings)[] = [...AGENT_SETTINGS, "description", "branch"];

/** Only the agent is asked for. The other settings take their defaults, and the draft shows them. */
export async function newLoop(command: PlanCommand): Promise<Target> {
  const { interviewer, repo } = command;
  refuseOddLayout(repo);
  const manifests = await readManifests(repo.root, repo.subfolder);
  interviewer.warn(...manifests.warnings);
  const facts: Facts = { hint: "", imported: {}, manifests, root: repo.root, git: repo.git };
  const questions = new Questionnaire<keyof Settings, RalphAnswers, Facts>(interviewer, QUESTIONS, facts);
  const defaults = new Questionnaire<keyof Settings, RalphAnswers, Facts>(interviewer.withDefaults(), QUESTIONS, facts);

  const { from, shape, next, ...given } = command.given;
  let settings: RalphAnswers = { ...(given.agentCommand && { agent: "custom" }), ...given };
  settings = await questions.settle(settings, AGENT_SETTINGS);
  const others = SETTING_NAMES.filter((name) => !NOT_FROM_DEFAULTS.includes(name));
  settings = { ...(await defaults.settle(settings, others)), baseBranch: await baseBranchToRecord(repo) };

  const answersWith = (title: string): RalphAnswers => ({
    description: title,
    branch: suggestBranch([title], repo.git.takenBranches),
    ...settings,
  });
  const answersFor = (plan: Plan): RalphAnswers => ({
    ...answersWith(plan.title),
    feature: plan.feature,
    stories: backlogOfPlan(plan, []),
  });
  const placeholder = { ...answersWith("A plan"), stories: [{ title: "A plan" }] };
  return {
    prd: planLoop(repo, placeholder, interviewer.commands).prd,
    revision: "HEAD",
    rules: withoutPlan(rulesOf(repo)),
    context: describeChecks(settings.checks ?? []),
    existing: [],
    storiesOf: (plan) => backlogOfPlan(plan, []),
    showSettings(plan) {
      const answers = answersFor(plan);
      showDraft(interviewer, planLoop(repo, answers, interviewer.commands), answers, []);
    },
    settingEdits: (plan) =>
      editsOf(questions.edits(answersFor(plan)), ({ feature, stories, ...edited }) => {
        settings = edited;
        return plan;
      }),
    write: (plan) => generate(command, answersFor(plan)),
  };
}

export async function nextFeature(command: PlanCommand): Promise<Target> {
  const { interviewer, repo, given } = command;
  refuseSettings(interviewer, { ...given, next: undefined }, NEXT_FLAGS);
  const { prd } = amendableScaffold(repo, interviewer.commands.ralph, "A plan");
  const taken = takenBranches(repo, prd);
  refuseTakenBranch(given.branch, taken);
  await describeStart(interviewer, repo, prd);
  const baseBranch = await baseBranchToRecord(repo);
  const branchFor = (plan: Plan): string => given.branch ?? suggestBranch([plan.title], taken);
  return {
    prd,
    revision: repo.mergedBase?.commit ?? "HEAD",
    rules: withoutPlan(rulesOf(repo)),
    context: describeChecks(promptFactsOf(repo)?.checks ?? []),
    existing: [],
    storiesOf: (plan) => backlogOfPlan(plan, []),
    showSettings: (plan) =>
      interviewer.print(`This starts the next feature, on ${branchFor(plan)}. The old stories are archived.`),
    write: (plan) =>
      generate(command, {
        next: true,
        dest: given.dest,
        description: given.description ?? plan.title,
        audience: given.audience ?? prd.audience,
        branch: branchFor(plan),
        baseBranch,
        feature: plan.feature,
        stories: backlogOfPlan(plan, []),
      }),
  };
}

/** No generator can write a backlog that `isShared`: a run may move it meanwhile, or it is not in the checkout. */
export async function openBacklog(command: PlanCommand, isShared: boolean): Promise<Target> {
  const { interviewer, place, given } = command;
  const { scaffold } = await readBacklogFile(place.repo);
  const { prd } = amendableScaffold(scaffold, interviewer.commands.ralph, "A plan");
  refuseSettings(interviewer, given, AMEND_FLAGS);
  const open = prd.userStories.filter((story) => !isSettled(story)).map(({ id }) => id);
  if (open.length === 0) {
    interviewer.print(
      `${prd.branchName} is not merged, so this plan adds to it. If it was merged on a remote, run git fetch first. For a feature of its own, pass --next.`,
    );
  }

  const existing = withFormerStories(prd, await idsInHistory(place.repo, prd.branchName));
  // The planner was told that the open stories will exist, and cannot name them.
  const afterOpen = (story: Story): Story =>
    story.dependsOn || story.status === "passed" || !open.length ? story : { ...story, dependsOn: open };
  const storiesOf = (plan: Plan): Story[] => backlogOfPlan(plan, existing).map(afterOpen);
  const { checks, rules } = await controlsOf(scaffold);
  return {
    prd,
    revision: scaffold.branch?.tip ?? "HEAD",
    rules,
    context: joinParagraphs(describeChecks(checks), describeBacklog(prd)),
    existing,
    storiesOf,
    showSettings: () => interviewer.print(`These are added to the backlog of ${prd.branchName}.`),
    write(plan) {
      const answers = { feature: plan.feature, stories: coveringAfter(prd, storiesOf(plan)) };
      return isShared
        ? appendStories(place, answers)
        : generate(command, { ...answers, amend: true, dest: given.dest });
    },
  };
}

function rulesOf({ files }: RepoSnapshot): string {
  return normalizeText(String(files.get(RULES) ?? ""));
}

async function generate({ repo, place }: PlanCommand, answers: RalphAnswers): Promise<void> {
  const exitCode = await writeAnswers(repo, answers, place.terminal);
  if (exitCode !== 0) throw new UserError("The plan was not written.");
}

function refuseSettings(interviewer: Interviewer, answers: RalphAnswers, honoured: FlagTable): void {
  const name = firstOutside(answers, honoured);
  if (!name) return;
  const isForNext = name in NEXT_FLAGS;
  throw new UserError(
    `This repo has a loop, whose settings a plan keeps, so it cannot honour ${interviewer.nameOf(name, FLAGS[name])}.`,
    isForNext
      ? "Drop it, or start a feature of its own with --next."
      : "Drop it, or change the loop first with: plop-ralph --rebuild-meta",
  );
}
