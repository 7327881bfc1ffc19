// From whatever the checkout looks like to a run that can schedule stories. The user's uncommitted work is left alone.
import pLimit from "p-limit";
import { switchBranch, validateBranchName } from "#checkout/branch.ts";
import { ensureProgressFile, withScaffoldGitignore } from "#checkout/scaffold.ts";
import { clearGitLocks, excludeRuntimeFiles } from "#core/clutter.ts";
import { commitFiles, ensureIdentity } from "#core/commits.ts";
import type { Context } from "#core/context.ts";
import { emptyTally } from "#core/decide.ts";
import { makeRunsFolder } from "#core/files.ts";
import { readTree, tryGit } from "#core/git.ts";
import { PRD } from "#core/paths.ts";
import { Refusal, refuse } from "#core/refusal.ts";
import { findRunner, runnerArgs } from "#core/runner.ts";
import { signsCommits } from "#core/signing.ts";
import { nameFiles } from "#core/work.ts";
import { UserError } from "../../helpers/user-error.ts";
import { LiveBacklog } from "./backlog.ts";
import type { Board } from "./board.ts";
import { ResultBranch } from "./branch.ts";
import type { Controls } from "./controls.ts";
import { strayedEnding } from "./endings.ts";
import { adoptDriversStory } from "./handover.ts";
import { catchUp } from "./landing.ts";
import { Lanes } from "./lanes/index.ts";
import { Notifier } from "./notify.ts";
import { Origin } from "./origin.ts";
import { closeOpenIterations, finishHalfLandings, parkStory, saveAbandonedWork } from "./recovery.ts";
import { Remote } from "./remote.ts";
import { tryReviewTemplate } from "./review/prompt.ts";
import { Roster } from "./roster.ts";
import type { Run } from "./run.ts";
import { openSandbox } from "./sandbox.ts";
import { allAgents, builders, type RunFlags, runSettings } from "./settings.ts";
import { StoryStore } from "./stories.ts";
import { runItself } from "./tip-checks.ts";

/** Finds out now what would otherwise fail in the middle of the night. */
export function refuseUnlessRunnable(
  context: Pick<Context, "root" | "env" | "terminal" | "branch">,
  controls: Controls,
  flags: RunFlags,
): void {
  const { prd } = controls;
  if (prd.branchName !== context.branch) {
    refuse(`On ${context.branch}, prd.json names the branch ${prd.branchName}.`, "Correct its branchName.");
  }
  const withOwnModel = prd.userStories.filter(({ model, status }) => model && status !== "passed");
  const agents = [
    ...allAgents(prd, flags),
    ...withOwnModel.flatMap((story) => builders(prd, flags, story).slice(0, 1)),
  ];
  const { wrapper } = runSettings(prd, flags);
  for (const { runner, model } of agents) {
    // A wrapper, such as a container, has a PATH of its own.
    findRunner(context, wrapper[0] ? { command: wrapper[0], args: [] } : runner);
    runnerArgs(context.terminal, runner, model);
  }
  try {
    tryReviewTemplate(controls);
  } catch (error) {
    throw error instanceof UserError ? new Refusal(error.message, "Mend the template, or delete it.") : error;
  }
}

/** Switches to the branch and commits the scaffold there. Tells whether the branch is new. */
function enterBranch(context: Context, results: ResultBranch): boolean {
  const { branch, terminal } = context;
  if (tryGit(context, ["check-ignore", "--quiet", PRD]).ok) {
    refuse("git ignores prd.json, and the loop needs it tracked.", "Run: git add --force prd.json");
  }
  const isNew = !results.tip();
  let tree = withScaffoldGitignore(context, readTree(context));
  if (tree.branch !== branch) {
    try {
      switchBranch(context, tree);
    } catch (error) {
      // The user's edits, or another worktree, keep git from switching. The run needs only the branch.
      const wasRefusedByGit = error instanceof Refusal && error.message.startsWith("git ");
      if (!wasRefusedByGit || !results.tip()) throw error;
      terminal.warn(
        `This checkout stays on ${tree.branch}, and stories land on ${branch} all the same. ${error.message}`,
      );
      return false;
    }
    tree = withScaffoldGitignore(context, readTree(context));
  }
  if (!results.operationInHand(context))
    commitFiles(context, tree.head, tree.control, "update the backlog and the loop's files");
  if (tree.work.length)
    terminal.say(
      `Your uncommitted work stays as it is, and the agents will not see it: ${nameFiles(tree.work)}`,
      "dim",
    );
  return isNew;
}

export interface Launch {
  /** As they were found, before any switch of branch. */
  controls: Controls;
  flags: RunFlags;
  board: Board;
  pushToken?: string;
}

export async function startRun(context: Context, { controls, flags, board, pushToken }: Launch): Promise<Run> {
  const results = new ResultBranch(context, context.branch);
  const stories = new StoryStore(context, context.branch);
  excludeRuntimeFiles(context);
  makeRunsFolder(context.root);
  await clearGitLocks(context);
  const identity = ensureIdentity(context);
  finishHalfLandings(results, stories);

  let backlog: LiveBacklog | undefined;
  const prdNow = (): Controls["prd"] => backlog?.prd ?? controls.prd;
  validateBranchName(context, context.branch);
  refuseUnlessRunnable(context, controls, flags);
  const lanes = new Lanes({
    home: context,
    settings: () => runSettings(prdNow(), flags),
    onChild: (lane, child) => board.setChild(lane, child),
    confine: flags.sandbox ? openSandbox(context, () => allAgents(prdNow(), flags)) : undefined,
  });
  const itself = runItself(context, "start");
  const origin = flags.push ? new Origin(context, pushToken) : undefined;
  await origin?.inspect(itself.log);
  await origin?.fetch(itself.log);

  await saveAbandonedWork(context, lanes);
  const isNewBranch = enterBranch(context, results);
  ensureProgressFile(context);
  backlog = new LiveBacklog(context, results, {
    validate: (changed) => refuseUnlessRunnable(context, changed, flags),
    isInHand: (id) => board.has(id),
    onStray(id, commit) {
      run.ending ??= strayedEnding(context, id, commit);
    },
  });
  refuseUnlessRunnable(context, backlog.controls, flags);
  const run: Run = {
    ...context,
    flags,
    identity,
    results,
    backlog,
    stories,
    lanes,
    board,
    began: Date.now(),
    signsCommits: signsCommits(context),
    remote: origin && new Remote(context, origin, results, lanes),
    roster: new Roster(),
    notifier: new Notifier(context),
    inTurn: pLimit(1),
    tally: emptyTally(),
    flagged: [],
    reopenings: new Map(),
  };
  await catchUp(run, itself);
  closeOpenIterations(run);
  // Whoever deletes the branch means to start over.
  if (isNewBranch && !origin) for (const state of stories.all()) parkStory(run, state);
  await adoptDriversStory(run);
  stories.distrustOthers();
  return run;
}
