// Answering each review thread with the commit that fixed it. Resolving the thread is left to its reviewer.

import type { Prd } from "../../helpers/backlog/types.ts";
import type { Context } from "../../helpers/core/context.ts";
import { only } from "../../helpers/core/paths.ts";
import { changedBetween, isAncestor } from "../../helpers/git/refs.ts";
import type { GitHub } from "../../helpers/github/client.ts";
import { hasThreadStories, placeOf, storiesOfThread } from "../../helpers/github/feedback.ts";
import type { PullRequest } from "../../helpers/github/pull-requests.ts";
import { answerThread, isOurAnswer, readThreads } from "../../helpers/github/threads.ts";
import { listOf } from "../../helpers/text/wording.ts";
import type { StoryReport } from "../views/report/model.ts";

interface Pushed {
  prd: Prd;
  tip: string;
  stories: StoryReport[];
}

/** Nothing until the work of all these stories has been pushed. */
async function answerOf(context: Context, ids: string[], { tip, stories }: Pushed): Promise<string | undefined> {
  const fixes: string[] = [];
  for (const id of ids) {
    const { commit, base } = stories.find((story) => story.id === id) ?? {};
    if (!commit || !base || !(await isAncestor(context, commit, tip))) return undefined;
    if (only("work", await changedBetween(context, base, commit)).length) fixes.push(`${commit} (${id})`);
  }
  return fixes.length
    ? `Fixed in ${listOf(fixes)}.`
    : `${listOf(ids)} passed with no change: the code does this already.`;
}

export async function answerThreads(
  context: Context,
  github: GitHub,
  pullRequest: PullRequest,
  pushed: Pushed,
): Promise<void> {
  if (!hasThreadStories(pushed.prd)) return;
  for (const thread of await readThreads(github, pullRequest)) {
    const ids = storiesOfThread(pushed.prd, thread).map(({ id }) => id);
    const answer = ids.length > 0 && !thread.comments.some(isOurAnswer) && (await answerOf(context, ids, pushed));
    if (!answer) continue;
    await answerThread(github, thread, answer);
    context.terminal.print(`Answered the thread on ${placeOf(thread)}, for ${listOf(ids)}.`);
  }
}
