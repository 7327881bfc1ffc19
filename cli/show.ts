// `plop-ralph show`: the prompt and the brief, as the agent will get them.
import { writeFileSync } from "node:fs";
import type { Command } from "commander";
import { formatBrief } from "#core/brief.ts";
import { at, type Repo } from "#core/context.ts";
import { readyStories } from "#core/decide.ts";
import { makeFolder, readText } from "#core/files.ts";
import { changedBetween, readTree } from "#core/git.ts";
import { BRIEF, PROGRESS, PROMPT } from "#core/paths.ts";
import type { Prd, Story } from "../helpers/prd/types.ts";
import type { Repo as Scaffold } from "../helpers/repo/inspect.ts";
import { RALPH_FOLDER } from "../helpers/repo/layout.ts";
import { UserError } from "../helpers/user-error.ts";
import { driversStateOf, isInHand } from "./backlog/begun.ts";
import { readBacklogFile, readControls } from "./backlog/file.ts";
import { storyNamed, type Workplace, withBacklog, withOwnScratch } from "./backlog/open.ts";
import { formatLaneBrief, usableDriver } from "./run/brief.ts";
import type { Controls } from "./run/controls.ts";
import { runSettings } from "./run/settings.ts";
import { StoryStore } from "./run/stories.ts";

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
  const story = ready.find((candidate) => !isInHand(repo, prd, candidate)) ?? ready[0];
  if (story) return story;
  throw new UserError(
    prd.userStories.every(({ status }) => status === "passed")
      ? "Every story has passed. Name one to see its brief, or start the next feature with: plop-ralph next"
      : "No story can start. Name one to see its brief. plop-ralph status says what is blocked.",
  );
}

/** A lane has the branch's driver, which the checkout may lack. */
function driverInLane(repo: Repo, { branch, runtimes, files }: Scaffold): string | undefined {
  if (!branch) return usableDriver(repo);
  return withOwnScratch(repo, ({ stateFolder: root, env }) => {
    makeFolder(at({ root }, RALPH_FOLDER));
    for (const { driver } of runtimes) writeFileSync(at({ root }, driver), files.get(driver) ?? "");
    return usableDriver({ root, env });
  });
}

function runsBrief(repo: Repo, scaffold: Scaffold, controls: Controls, story: Story, progress: string): string {
  const state = new StoryStore(repo, controls.prd.branchName).get(story);
  const uncommitted = state.work?.draft ? changedBetween(repo, state.work.commit, state.work.draft) : [];
  const { review } = runSettings(controls.prd);
  return formatLaneBrief({
    controls,
    story,
    state,
    review,
    driver: driverInLane(repo, scaffold),
    progress,
    uncommitted,
  });
}

function driversBrief(
  repo: Repo,
  scaffold: Scaffold,
  { prd, rules }: Controls,
  story: Story,
  progress: string,
): string {
  const driver = scaffold.runtimes[0]?.command;
  if (!driver) throw new UserError("There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta");
  const begun = driversStateOf(repo, prd, story)?.current.story;
  const [attempt, uncommitted] = begun ? [begun.attempts + 1, readTree(repo).work] : [1, []];
  return formatBrief({ prd, story, attempt, driver, feedback: begun?.feedback, uncommitted, progress, rules });
}

function show({ repo, terminal }: Workplace, word: string | undefined, forDriver: boolean): void {
  const { prd, scaffold } = readBacklogFile(repo);
  const story = word === undefined ? nextStory(repo, prd) : storyNamed(prd, word);
  const controls = readControls(repo, scaffold);
  const brief = (forDriver ? driversBrief : runsBrief)(repo, scaffold, controls, story, readText(at(repo, PROGRESS)));
  terminal.print(`==> ${PROMPT} <==\n${controls.prompt}\n==> ${BRIEF} <==\n${brief.trimEnd()}`);
  if (story.status === "passed" || story.status === "blocked")
    terminal.printError(`\n${story.id} is ${story.status}, so no agent will be given this as things stand.`);
}
