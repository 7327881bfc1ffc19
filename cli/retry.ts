// `plop-ralph retry`: gives a story fresh attempts, from its earlier work or from nothing.
import type { Command } from "commander";
import type { Repo } from "#core/context.ts";
import { resolveCommit } from "#core/git.ts";
import { findStory, settingsOf, withStory } from "#core/prd.ts";
import { notEmpty } from "../helpers/interview/validators.ts";
import type { Prd, Story } from "../helpers/prd/types.ts";
import { UserError } from "../helpers/user-error.ts";
import { countOf, listOf } from "../helpers/wording.ts";
import { driversStateOf, hasDriversWork, isInHand, parkStoredWork, saveWorkOfDeadRun } from "./backlog/begun.ts";
import { changeBacklog, readBacklogFile } from "./backlog/file.ts";
import { NOTES, refsInNotes, withNotes } from "./backlog/notes.ts";
import { storyNamed, type Workplace, whatFollows, withBacklog } from "./backlog/open.ts";
import { checked } from "./backlog/options.ts";
import { findParkedWork } from "./backlog/parked.ts";
import { StoryStore, UNPROVEN } from "./run/stories.ts";

interface Options {
  note?: string;
  fresh?: boolean;
}

const NO_ATTEMPTS = { attempts: 0, feedback: undefined };

export function addRetry(program: Command): void {
  program
    .command("retry")
    .summary("Give a blocked story fresh attempts")
    .description(
      "Opens a blocked or skipped story again, with all its attempts. The agent starts from its parked work.",
    )
    .argument("<ID>", "The story, as 3 or US-003.")
    .option("--note <TEXT>", "Your answer to what blocked it. The agent is told that it is yours.", checked(notEmpty))
    .option("--fresh", "Start from nothing. The earlier work stays under its ref.")
    .action((word: string, options: Options) => withBacklog((place) => retry(place, word, options)));
}

function refuseUnlessRetriable(repo: Repo, prd: Prd, story: Story, fresh = false): void {
  const { id } = story;
  if (story.status === "passed")
    throw new UserError(`${id} has passed. To ask for more, add a story: plop-ralph amend`);
  if (isInHand(repo, prd, story)) {
    throw new UserError(
      story.status === "blocked"
        ? `The run has not let go of ${id} yet. Run this again when plop-ralph status shows it as blocked.`
        : `The run is working on ${id}. Give its next attempt a hint with plop-ralph edit ${id} --note TEXT, or end this one with plop-ralph skip ${id} and then retry.`,
    );
  }
  if (fresh && hasDriversWork(repo, prd, story)) {
    throw new UserError(
      `The driver's work on ${id} is still in the checkout or on the branch.\nRun plop-ralph skip ${id} and then the driver, which parks that work. Then run this again.`,
    );
  }
}

async function retry(place: Workplace, word: string, { note, fresh }: Options): Promise<void> {
  const { repo, terminal } = place;
  const { prd, scaffold } = readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id } = story;
  refuseUnlessRetriable(repo, prd, story, fresh);
  await saveWorkOfDeadRun(repo, prd, story);

  const store = new StoryStore(repo, prd.branchName);
  const wasBlocked = story.status === "blocked";
  const stored = fresh || wasBlocked ? parkStoredWork(repo, store, story) : undefined;
  // What the notes already name may be older than what a driver has parked since.
  const unnoted = stored && !story.notes?.includes(stored) ? stored : undefined;
  const resumes = wasBlocked && !fresh && !hasDriversWork(repo, prd, story);
  const ref = resumes ? (unnoted ?? findParkedWork(repo, prd, story, scaffold.branch?.tip ?? "HEAD")) : undefined;
  const abandoned = fresh ? (unnoted ?? refsInNotes(story).at(-1)) : undefined;
  const commit = ref && resolveCommit(repo, ref);
  const work = commit ? { base: resolveCommit(repo, `${commit}^`), commit } : undefined;

  // The state comes first, since a live run starts the story as soon as the backlog has it open.
  const afresh = { ...UNPROVEN, story, work, conflicted: undefined, conflicts: undefined, notes: undefined };
  if (!wasBlocked && !fresh) store.update(story, NO_ATTEMPTS);
  else if (work || store.get(story).open) store.update(story, { ...NO_ATTEMPTS, ...afresh, retried: true });
  else store.forget(story);

  const lines = [
    abandoned && unnoted && NOTES.parked(unnoted),
    abandoned ? NOTES.startedOver : ref ? NOTES.resumed(ref) : wasBlocked && NOTES.reopened,
    note && NOTES.answer(note),
  ];
  await changeBacklog(place, `retry ${id}`, (now) => {
    const current = storyNamed(now, id);
    const status = current.status === "blocked" ? "todo" : current.status;
    return withStory(now, { ...withNotes(current, ...lines), status });
  });
  const driver = driversStateOf(repo, prd, story);
  if (driver?.current.story) driver.save({ story: { ...driver.current.story, ...NO_ATTEMPTS } });

  const start = ref ? `, and starts from its work at ${ref}` : fresh ? ", and starts from nothing" : "";
  if (!wasBlocked) terminal.print(`${id} was not blocked.`);
  terminal.print(`${id} has ${countOf(settingsOf(prd).stuckThreshold, "fresh attempt")}${start}.`);
  if (abandoned) terminal.print(`Its earlier work stays at ${abandoned}`);
  const blockers = (story.dependsOn ?? []).filter((other) => findStory(prd, other)?.status === "blocked");
  if (blockers.length) terminal.print(`It cannot start until you also retry ${listOf(blockers)}.`);
  terminal.print(whatFollows(repo));
}
