// `plop-ralph pr` with no --feedback: pushes the branch, and brings its pull request up to date.

import { withoutAudience } from "../../helpers/backlog/audience.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import type { Context } from "../../helpers/core/context.ts";
import { newRunId } from "../../helpers/core/context.ts";
import { listenForSignals } from "../../helpers/core/processes.ts";
import { StandardStreams } from "../../helpers/core/terminal.ts";
import { oneLine, shorten } from "../../helpers/core/text.ts";
import { refuse } from "../../helpers/core/user-error.ts";
import { isAncestor, resolveCommit } from "../../helpers/git/refs.ts";
import { wasFinished, withOurPart } from "../../helpers/github/body.ts";
import type { GitHub } from "../../helpers/github/client.ts";
import { GitHubRefusal } from "../../helpers/github/client.ts";
import { builtItems, openIssuesAmong } from "../../helpers/github/issues.ts";
import type { PullRequest } from "../../helpers/github/pull-requests.ts";
import { findPullRequest, openPullRequest, readAgain, setBody, setDraft } from "../../helpers/github/pull-requests.ts";
import { findHosting } from "../../helpers/github/repositories.ts";
import { readState } from "../../helpers/history/summary.ts";
import type { IterationEvent } from "../../helpers/history/types.ts";
import type { CommandContext } from "../../helpers/run/backlog-file.ts";
import { readBacklogFile } from "../../helpers/run/backlog-file.ts";
import { controlsAt } from "../../helpers/run/controls.ts";
import { pushOnce } from "../../helpers/run/remote/push-once.ts";
import { secretsOfFeature } from "../../helpers/run/secrets/of-feature.ts";
import { withoutFullStop } from "../../helpers/text/wording.ts";
import { progress } from "../views/format.ts";
import { backlogMarkdown } from "../views/report/markdown.ts";
import { inertTitle } from "../views/report/markdown-text.ts";
import type { Report } from "../views/report/model.ts";
import { reportOf } from "../views/report/model.ts";
import { answerThreads } from "./answers.ts";
import { findBase, tipToPush } from "./branches.ts";

const LONGEST_TITLE = 100;

type WriteBody = (room: number) => string;

export async function propose({ repo }: CommandContext, options: { new?: boolean }): Promise<void> {
  const terminal = new StandardStreams();
  const branch = (await readBacklogFile(repo)).prd.branchName;
  const hosting = await findHosting(repo, branch);
  const { github, parent, target } = hosting;
  const last = await findPullRequest(hosting);
  const open = last?.state === "OPEN" ? last : undefined;

  const context: Context = {
    ...repo,
    branch,
    terminal,
    runId: newRunId(),
    interruption: listenForSignals(),
    onChild() {},
  };
  if (last && !open && !options.new) return explainEnded(context, last);
  const tip = await tipToPush(context);
  const controls = await controlsAt(context, tip);
  const { prd } = controls;
  const base = await findBase(context, hosting, prd, open);
  if (!open && base.commit && (await isAncestor(context, tip, base.commit)))
    refuse(
      `There is nothing to merge: ${base.name} has every commit of ${branch}.`,
      "Build stories with: plop-ralph run",
    );

  const remote = await pushOnce(context, { controls, tip, base: base.commit });
  if (remote) terminal.print(`Pushed ${branch} to ${remote}, at ${tip.slice(0, 7)}.`);

  const report = await reportAt(context, prd, tip);
  const secrets = await secretsOfFeature(repo, prd);
  const hasCommit = (id: string): boolean => report.stories.some((story) => story.id === id && story.commit);
  const closes = await openIssuesAmong(github, (open?.repository ?? target).id, builtItems(prd, hasCommit));
  const description = secrets.mask(prd.description);
  const write: WriteBody = (room) => backlogMarkdown(secrets.maskAll(report), { description, closes, room });
  const finished = isFinished(report);

  if (open) {
    // A push can take minutes, in which a person may have edited it.
    await update(context, github, remote ? await readAgain(github, open) : open, finished, write);
    await answerThreads(context, github, open, { prd, tip, stories: report.stories });
  } else {
    const [title, body] = [titleOf(secrets.maskAll(prd)), withOurPart("", finished, write)];
    const { isDraft, url } = await openPullRequest(hosting, { base: base.name, title, body, draft: !finished });
    terminal.print(`Opened a ${isDraft ? "draft " : ""}pull request into ${base.name}: ${url}`, "green");
    if (parent && parent !== target)
      terminal.print(`It is in your fork. To propose to ${parent.nameWithOwner}, close it and add that as a remote.`);
  }
  if (closes.length) terminal.print(`Merging it closes ${closes.map((number) => `#${number}`).join(", ")}.`);
  if (!finished) terminal.print(`The feature is not finished: ${whatIsLeft(report)}.`, "yellow");
  terminal.print("To make stories of review comments and failed jobs: plop-ralph pr --feedback");
}

/** A person has ended it, so nothing is pushed or opened unasked. */
async function explainEnded(context: Context, { state, url, headRefOid }: PullRequest): Promise<void> {
  const { branch, terminal } = context;
  if (state === "CLOSED")
    refuse(
      `The pull request of ${branch} was closed without a merge: ${url}`,
      "Reopen it there, or open another with: plop-ralph pr --new",
    );
  const next = "Start the next feature with plop-ralph plan, or plop-ralph next.";
  const tip = await resolveCommit(context, `refs/heads/${branch}`);
  if (!tip || (await isAncestor(context, tip, headRefOid)))
    return terminal.print(`The pull request of ${branch} was merged: ${url}\n${next}`);
  refuse(
    `The pull request of ${branch} was merged at ${headRefOid.slice(0, 7)}, and the branch here is at another commit: ${url}`,
    "If it has work that was not merged, run plop-ralph sync, and then: plop-ralph pr --new",
  );
}

/** Of the commit that was pushed, whatever the checkout holds and however far a run has got since. */
async function reportAt({ root }: Context, prd: Prd, tip: string): Promise<Report> {
  const iterations: IterationEvent[] = [];
  const onIteration = (iteration: IterationEvent): void => void iterations.push(iteration);
  return reportOf(await readState(root, { onIteration, backlog: { prd, revision: tip } }), iterations);
}

function isFinished({ stories, feature }: Report): boolean {
  const hasGap = feature?.acceptance?.isCurrent && feature.requirements.some(({ met }) => met === false);
  return !hasGap && stories.every(({ status }) => status === "passed");
}

function whatIsLeft({ stories, counts }: Report): string {
  return counts.passed < stories.length ? progress(counts) : "a requirement is not met";
}

function titleOf({ description, audience = "", branchName }: Prd): string {
  const [firstLine = ""] = withoutAudience(description, audience).trim().split("\n");
  return inertTitle(shorten(withoutFullStop(firstLine.trim()) || branchName, LONGEST_TITLE));
}

/** The title is never changed. The draft state changes only when the feature's does, so a person's choice stands. */
async function update(
  { terminal }: Context,
  github: GitHub,
  pullRequest: PullRequest,
  finished: boolean,
  write: WriteBody,
): Promise<void> {
  const { body, isDraft, url } = pullRequest;
  let recorded = finished;
  if (wasFinished(body) === !finished && isDraft === finished) {
    try {
      await setDraft(github, pullRequest, !finished);
      terminal.print(finished ? "It is now ready for review." : "It is a draft again.");
    } catch (error) {
      if (!(error instanceof GitHubRefusal)) throw error;
      terminal.warn(`It could not be marked as ${finished ? "ready" : "a draft"}: ${oneLine(error.reason)}`);
      // The next call tries again.
      recorded = !finished;
    }
  }
  const updated = withOurPart(body, recorded, write);
  if (updated === body) return terminal.print(`The pull request is up to date: ${url}`, "green");
  await setBody(github, pullRequest, updated);
  terminal.print(`Updated the pull request: ${url}`, "green");
}
