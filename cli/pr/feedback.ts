// `plop-ralph pr --feedback`: makes stories of a pull request's review threads and failed CI jobs.

import type { Prd, Story, TypedStory } from "../../helpers/backlog/types.ts";
import { parseJson } from "../../helpers/core/files.ts";
import { PRD } from "../../helpers/core/paths.ts";
import { findStory } from "../../helpers/core/prd.ts";
import { indentedText } from "../../helpers/core/text.ts";
import { refuse } from "../../helpers/core/user-error.ts";
import { readBlob } from "../../helpers/git/objects.ts";
import type { GitHub } from "../../helpers/github/client.ts";
import type { FailedJob } from "../../helpers/github/feedback.ts";
import * as feedback from "../../helpers/github/feedback.ts";
import { readJobs, readLog } from "../../helpers/github/jobs.ts";
import type { PullRequest } from "../../helpers/github/pull-requests.ts";
import { findPullRequest } from "../../helpers/github/pull-requests.ts";
import { findHosting } from "../../helpers/github/repositories.ts";
import { readThreads } from "../../helpers/github/threads.ts";
import { cancelled } from "../../helpers/interview/interviewer.ts";
import type { CommandContext } from "../../helpers/run/backlog-file.ts";
import { changeBacklog, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { isRunLive } from "../../helpers/run/mailbox.ts";
import type { Secrets } from "../../helpers/run/secrets/index.ts";
import { secretsOfFeature } from "../../helpers/run/secrets/of-feature.ts";
import { idsInHistory } from "../../helpers/scaffold/ids-in-history.ts";
import { askYesNo } from "../../helpers/terminal/ask.ts";
import { countOf, listOf } from "../../helpers/text/wording.ts";

/** The jobs of a matrix mostly fail in the same way. */
const MOST_LOGS = 5;

interface Reading extends CommandContext {
  github: GitHub;
  pullRequest: PullRequest;
  prd: Prd;
  /** What is read gets committed, in prd.json. */
  secrets: Secrets;
}

export async function takeFeedback(place: CommandContext, options: { yes?: boolean; dryRun?: boolean }): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = await readBacklogFile(repo);
  const hosting = await findHosting(repo, prd.branchName);
  const pullRequest =
    (await findPullRequest(hosting)) ??
    refuse(`${prd.branchName} has no pull request.`, "Open one with: plop-ralph pr");
  const { state, url, number } = pullRequest;
  if (state !== "OPEN")
    refuse(
      `The pull request of ${prd.branchName} was ${state.toLowerCase()}, so no feedback is taken from it: ${url}`,
      "",
    );

  const reading = { ...place, github: hosting.github, pullRequest, prd, secrets: await secretsOfFeature(repo, prd) };
  const stories = [...(await storiesOfThreads(reading)), ...(await storiesOfJobs(reading))];
  if (!stories.length) return terminal.print(`There is no new feedback on ${url}`);

  const formerIds = await idsInHistory(repo, prd.branchName);
  let { added } = feedback.withFeedback(prd, stories, formerIds);
  for (const story of added) terminal.print(describeStory(story));
  if (options.dryRun) return terminal.print("This was a dry run. Nothing was written.");
  if (!options.yes) {
    if (!terminal.prompter) refuse("There is no terminal on which to approve that.", "Pass --yes.");
    const question = `Add ${countOf(added.length, "story", "stories")} to the backlog?`;
    if (!(await askYesNo(terminal.prompter, question, true))) throw cancelled();
  }

  await changeBacklog(place, `add the feedback on pull request ${number}`, (current) => {
    const changed = feedback.withFeedback(current, stories, formerIds);
    added = changed.added;
    return changed.prd;
  });
  const next = isRunLive(repo) ? "The run takes this in as it goes." : "Build with: plop-ralph run";
  terminal.print(`Added ${listOf(added.map(({ id }) => id)) || "nothing"}. ${next}`);
  terminal.print("Then push the fixes and answer the threads with: plop-ralph pr");
}

function describeStory({ id, title, description }: Story): string {
  return `${id} ${title}\n\n${indentedText(description).replace(/ +$/gm, "")}\n`;
}

async function storiesOfThreads({ github, pullRequest, prd, secrets, terminal }: Reading): Promise<TypedStory[]> {
  const threads = secrets.maskAll(await readThreads(github, pullRequest));
  const { fresh, untrusted, continued } = feedback.sortThreads(prd, threads);
  for (const thread of untrusted)
    terminal.print(`Left out, as nobody who can push has written in it: the thread on ${feedback.placeOf(thread)}.`);
  for (const thread of continued) {
    const id = feedback.storiesOfThread(prd, thread).at(-1)?.id;
    terminal.print(
      `The thread on ${feedback.placeOf(thread)} has a comment after its answer: ${thread.comments.at(-1)?.url}\nIf that asks for more: plop-ralph retry ${id} --note "what is still wrong"`,
    );
  }
  return fresh.map(feedback.storyOfThread);
}

async function storiesOfJobs({ repo, terminal, github, pullRequest, prd, secrets }: Reading): Promise<TypedStory[]> {
  const { headRefOid: commit, baseRef, baseRefName } = pullRequest;
  const jobs = await readJobs(github, pullRequest, commit);
  const running = jobs.filter(({ state }) => state === "running").length;
  if (running) terminal.print(`${countOf(running, "job is", "jobs are")} still running at ${commit.slice(0, 7)}.`);
  if (!jobs.some(({ state }) => state === "failed")) return [];

  // Where somebody else has pushed the head, it is not here, and comes after all that was pushed from here.
  const atHead = parseJson<Prd>(String(await readBlob(repo, `${commit}:${PRD}`))) ?? prd;
  const isFixed = ({ id }: Story): boolean => findStory(atHead, id)?.status === "passed";
  const baseJobs = baseRef ? await readJobs(github, pullRequest, baseRef.target.oid) : [];
  const { fresh, failingOnBase } = feedback.sortJobs(prd, { commit, jobs, isFixed }, baseJobs);
  for (const { name } of failingOnBase) terminal.print(`Left out, as it fails on ${baseRefName} too: the job ${name}.`);

  const failed: FailedJob[] = [];
  for (const job of fresh) {
    const hasRoom = failed.filter(({ log }) => log).length < MOST_LOGS;
    failed.push({ ...job, log: hasRoom ? await readLog(github, pullRequest, job) : undefined });
  }
  return failed.length ? [feedback.storyOfJobs(commit, secrets.maskAll(failed))] : [];
}
