// `plop-ralph show`: the prompt and the brief, as the agent will get them.

import type { Command } from "commander";
import type { Prd, Story } from "../helpers/backlog/types.ts";
import { formatBrief } from "../helpers/core/brief.ts";
import { at, type Repo } from "../helpers/core/context.ts";
import { readyStories } from "../helpers/core/decide.ts";
import { readText } from "../helpers/core/files.ts";
import { BRIEF, PROGRESS, PROMPT } from "../helpers/core/paths.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { readTree } from "../helpers/git/checkout.ts";
import { changedBetween } from "../helpers/git/refs.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { controlsOf, readBacklogFile } from "../helpers/run/backlog-file.ts";
import type { Controls } from "../helpers/run/controls.ts";
import { driversStateOf } from "../helpers/run/session/handover.ts";
import { runSettings } from "../helpers/run/settings.ts";
import { formatLaneBrief, usableDriver } from "../helpers/run/steps/brief.ts";
import { BUILD_PROMPT, buildPrompt, recentSubjects } from "../helpers/run/steps/build-prompt.ts";
import { StoryStore } from "../helpers/run/store.ts";
import { newState } from "../helpers/run/story.ts";
import type { RepoSnapshot as Scaffold } from "../helpers/scaffold/inspect.ts";
import { isStoryRunning, storyNamed, withBacklog } from "./workplace.ts";

export function addShow(program: Command): void {
  program
    .command("show")
    .summary("Print what the agent will be given for a story")
    .description("Prints the prompt and the brief of a story's next attempt. It changes nothing, and starts no agent.")
    .argument("[ID]", "The story, as 3 or US-003. The default is the one that starts next.")
    .option("--driver", "Print the brief that the driver would write, and not that of plop-ralph run.")
    .action((word: string | undefined, { driver = false }) => withBacklog((place) => show(place, word, driver)));
}

function nextStory(repo: Repo, prd: Prd): Story {
  const ready = readyStories(prd.userStories);
  const story = ready.find((candidate) => !isStoryRunning(repo, candidate)) ?? ready[0];
  if (story) return story;
  throw new UserError(
    prd.userStories.every(({ status }) => status === "passed")
      ? "Every story has passed. Name one to see its brief, or start the next feature with: plop-ralph next"
      : "No story can start. Name one to see its brief. plop-ralph status says what is blocked.",
  );
}

function promptAndBrief({ prompt }: Controls, brief: string): string {
  return `==> ${PROMPT} <==\n${prompt}\n==> ${BRIEF} <==\n${brief}`;
}

async function givenByRun(
  repo: Repo,
  scaffold: Scaffold,
  controls: Controls,
  story: Story,
  progress: string,
): Promise<string> {
  const state = (await new StoryStore(repo, controls.prd.branchName).read(story.id)) ?? newState(story);
  const { past } = state;
  const { work } = state.stage;
  const uncommitted = work?.draft ? await changedBetween(repo, work.commit, work.draft) : [];
  const { review } = runSettings(controls.prd);
  const briefing = {
    controls,
    story,
    past,
    work,
    review,
    driver: usableDriver(repo, (file) => scaffold.files.get(file)),
    progress,
    uncommitted,
  };
  const prompt = buildPrompt(briefing, await recentSubjects(repo, scaffold.branch?.tip ?? "HEAD"));
  return prompt ? `==> ${BUILD_PROMPT} <==\n${prompt}` : promptAndBrief(controls, formatLaneBrief(briefing));
}

async function givenByDriver(
  repo: Repo,
  scaffold: Scaffold,
  controls: Controls,
  story: Story,
  progress: string,
): Promise<string> {
  const { prd, rules } = controls;
  const driver = scaffold.runtimes[0]?.command;
  if (!driver) throw new UserError("There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta");
  const begun = driversStateOf(repo, prd, story)?.current.story;
  const [attempt, uncommitted] = begun ? [begun.attempts + 1, (await readTree(repo)).work] : [1, []];
  const brief = formatBrief({ prd, story, attempt, driver, feedback: begun?.feedback, uncommitted, progress, rules });
  return promptAndBrief(controls, brief);
}

async function show({ repo, terminal }: CommandContext, word: string | undefined, forDriver: boolean): Promise<void> {
  const { prd, scaffold } = await readBacklogFile(repo);
  const story = word === undefined ? nextStory(repo, prd) : storyNamed(prd, word);
  const controls = await controlsOf(scaffold);
  const givenBy = forDriver ? givenByDriver : givenByRun;
  const given = await givenBy(repo, scaffold, controls, story, readText(at(repo, PROGRESS)));
  terminal.print(given.trimEnd());
  if (story.status === "passed" || story.status === "blocked")
    terminal.printError(`\n${story.id} is ${story.status}, so no agent will be given this as things stand.`);
}
