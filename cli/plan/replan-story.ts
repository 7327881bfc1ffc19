// `plop-ralph plan --story`: has the planner replace a story that is blocked, or too big.

import { tidyFeature, withFeature } from "../../helpers/backlog/feature.ts";
import { isMergeOrRevert } from "../../helpers/backlog/merge-or-revert.ts";
import { refsInNotes } from "../../helpers/backlog/notes.ts";
import type { Prd, Story } from "../../helpers/backlog/types.ts";
import type { Repo } from "../../helpers/core/context.ts";
import { indented, indentedText, oneLine } from "../../helpers/core/text.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import { resolveCommit } from "../../helpers/git/refs.ts";
import { readHistory } from "../../helpers/history/history.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { asLine } from "../../helpers/plan/plan-form.ts";
import { successorsOf, withSuccessors } from "../../helpers/plan/replace-story.ts";
import type { CommandContext } from "../../helpers/run/backlog-file.ts";
import { changeBacklog, controlsOf, readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { send } from "../../helpers/run/session/send.ts";
import { workRef } from "../../helpers/run/work.ts";
import { listOf } from "../../helpers/text/wording.ts";
import { storyNamed, whatFollows } from "../workplace.ts";
import { describeBacklog, describeChecks, joinParagraphs } from "./context.ts";
import { Conversation } from "./conversation.ts";
import { approvedPlan } from "./draft.ts";

const MOST_ATTEMPTS_SHOWN = 6;

async function describeAttempts(repo: Repo, prd: Prd, story: Story): Promise<string> {
  const attempts: string[] = [];
  readHistory(repo.root, prd, ({ story: id, outcome, reason = "" }) => {
    if (id === story.id) attempts.push(oneLine(`${outcome}: ${reason}`));
  });
  const work = await resolveCommit(repo, refsInNotes(story).at(-1) ?? workRef(prd.branchName, story.id));
  return joinParagraphs(
    "## What went wrong",
    "The request is one story that could not be built as it stands. Replace it with one story that can, or with several smaller ones.",
    attempts.length > 0 &&
      `Its attempts ended like this:\n\n${indented(attempts.slice(-MOST_ATTEMPTS_SHOWN), Infinity)}`,
    story.notes && `Its notes:\n\n${indentedText(story.notes)}`,
    work && `To see the work so far, which the new stories will not start from: git show ${work}`,
  );
}

export async function replanStory(
  place: CommandContext,
  interviewer: Interviewer,
  word: string,
  options: { words: string[]; sandbox: boolean; isDryRun?: boolean },
): Promise<void> {
  const { repo, terminal } = place;
  const { prd, scaffold } = await readBacklogFile(repo);
  const story = storyNamed(prd, word);
  const { id, title, description, acceptanceCriteria } = story;
  if (story.status === "passed") throw new UserError(`${id} has passed, so there is nothing to plan again.`);
  if (isMergeOrRevert(story))
    throw new UserError(
      `${id} is a merge or a revert, which lands as one commit.`,
      `To give its agent a hint: plop-ralph retry ${id} --note TEXT`,
    );

  const request = {
    text: joinParagraphs(title, description, options.words.join(" ")),
    requirements: acceptanceCriteria.map(asLine),
    finished: [],
    areCriteria: true,
  };
  const others = { ...prd, userStories: prd.userStories.filter((other) => other !== story) };
  const { checks, rules } = await controlsOf(scaffold);
  const attempts = await describeAttempts(repo, prd, story);
  const context = joinParagraphs(attempts, describeChecks(checks), describeBacklog(others));
  const planning = { repo, prd, revision: scaffold.branch?.tip ?? "HEAD", rules, sandbox: options.sandbox };
  const conversation = new Conversation(interviewer, planning, request, context);
  const plan = await approvedPlan(interviewer, await conversation.start(), {
    conversation,
    isDryRun: options.isDryRun,
    storiesOf: ({ stories }) => successorsOf(prd, story, stories),
    showSettings: () => interviewer.print(`These take the place of ${id}.`),
  });
  if (options.isDryRun) return terminal.print("This was a dry run. Nothing was written.");

  let ids: string[] = [];
  const { nonGoals, decisions, assumptions, notes } = plan.feature;
  await changeBacklog(place, `plan ${id} again`, (current) => {
    const successors = successorsOf(current, story, plan.stories);
    ids = successors.map((successor) => successor.id);
    return withFeature(
      withSuccessors(current, id, successors),
      tidyFeature({ nonGoals, decisions, assumptions, notes }),
    );
  });
  const parked = (await send(place, { kind: "remove", id })).parked ?? refsInNotes(story).at(-1);
  terminal.print(
    `${id} is replaced by ${listOf(ids)}.${parked ? ` Its work stays at ${parked}` : ""}\n${whatFollows(repo)}`,
  );
}
