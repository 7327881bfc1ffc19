// Taking the lock, and making what the coordinator works with: the branch, the lanes and the stories' stages.

import { existsSync } from "node:fs";
import type { Prd } from "../../backlog/types.ts";
import { clearGitLocks, excludeRuntimeFiles } from "../../core/clutter.ts";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { ensureProgressFile, makeRunsFolder, remove } from "../../core/files.ts";
import { STOP } from "../../core/paths.ts";
import type { ProgressTerminal } from "../../core/terminal.ts";
import { ResultBranch } from "../../git/branch.ts";
import { ensureCommitter, signsCommits } from "../../git/commits.ts";
import { inspectLock } from "../../history/lock.ts";
import { CheckSlots } from "../checks/slots.ts";
import type { Controls } from "../controls.ts";
import { controlsAt } from "../controls.ts";
import { isPastDeadline } from "../endings.ts";
import { removeOldFiles } from "../lanes/housekeeping.ts";
import { Lanes } from "../lanes/index.ts";
import { openSandbox } from "../lanes/sandbox/index.ts";
import type { Ledger } from "../ledger.ts";
import { emptyMailbox, isRunLive } from "../mailbox.ts";
import type { Board } from "../output/board.ts";
import { describeParking } from "../output/reporter.ts";
import type { Branch } from "../ports.ts";
import { LiveBacklog } from "../queue/live-backlog.ts";
import { Backups } from "../remote/backups.ts";
import { TOKEN_VARIABLE } from "../remote/connection.ts";
import { Origin } from "../remote/origin.ts";
import { PushedBranch } from "../remote/pushed-branch.ts";
import type { RunFlags } from "../settings.ts";
import { allAgents, laneSettings, runSettings, wantedStories } from "../settings.ts";
import type { StepContext } from "../steps/context.ts";
import { enterBranch } from "./enter-branch.ts";
import { adoptDriversStory, refuseUnfinishedIteration } from "./handover.ts";
import { refuseRunElsewhere, withLock } from "./lock.ts";
import { refuseUnlessRunnable } from "./preflight.ts";
import { recover } from "./recovery.ts";

export interface Setup {
  /** As they were found, before any switch of branch. */
  controls: Controls;
  flags: RunFlags;
  view: ProgressTerminal;
}

export interface Parts {
  steps: StepContext;
  branch: Branch;
  ledger: Ledger;
  backups?: Backups;
  board: Board;
}

export async function withParts<Value>(
  repo: Repo,
  setup: Setup,
  act: (context: Context, parts: Parts) => Promise<Value>,
): Promise<Value> {
  const { [TOKEN_VARIABLE]: pushToken, ...env } = repo.env;
  const { branchName } = setup.controls.prd;
  refuseRunElsewhere(repo, branchName);
  // Taking over a crashed driver's lock would make its iteration look as if a person had removed that.
  if (inspectLock(repo.root).state !== "alive") await refuseUnfinishedIteration(repo);
  if (!isRunLive(repo)) emptyMailbox(repo);

  return withLock({ ...repo, env }, branchName, setup.view, async (context, board) => {
    remove(at(context, STOP));
    const parts = await assemble(context, board, setup, pushToken);
    return act(context, parts).finally(() => parts.steps.lanes.close());
  });
}

/** From whatever the checkout looks like to a branch on which stories can start. */
async function assemble(
  context: Context,
  board: Board,
  { controls, flags }: Setup,
  pushToken?: string,
): Promise<Parts> {
  const validate = (changed: Controls): void => refuseUnlessRunnable(context, changed, flags);
  excludeRuntimeFiles(context);
  makeRunsFolder(context.root);
  await clearGitLocks(context);
  const [committer, signs] = await Promise.all([ensureCommitter(context), signsCommits(context)]);
  validate(controls);

  let local: LiveBacklog | undefined;
  const prd = (): Prd => (local?.snapshot.controls ?? controls).prd;
  const sandbox = flags.sandbox ? await openSandbox(context, allAgents(prd(), flags)) : undefined;
  const lanes = new Lanes({
    home: context,
    settings: () => laneSettings(local?.snapshot.controls ?? controls, flags),
    onChild: (lane, child) => board.setChild(lane, child),
    sandbox,
  });
  await lanes.secrets.load();
  Object.assign(context, { newMask: () => lanes.secrets.newMask(), confineHook: sandbox?.inCheckout });
  const mayWait = (): boolean =>
    !context.interruption.aborted && !existsSync(at(context, STOP)) && !isPastDeadline(flags);
  const patience = { settings: () => runSettings(prd(), flags), mayWait };
  const origin = flags.push ? await Origin.connect(context, pushToken, patience) : undefined;
  const ledger = await recover(context, lanes, origin?.tip);
  await removeOldFiles(context, lanes.folder);

  const results = new ResultBranch(context, context.branch);
  const isNewBranch = !(await results.tip()) && !origin;
  await enterBranch(context, controls.prd, results);
  ensureProgressFile(context.root);
  const tip = await results.tip();
  local = new LiveBacklog(
    context,
    results,
    { tip, controls: await controlsAt(context, tip), isTipInvalid: false },
    validate,
  );
  validate(local.snapshot.controls);

  // Whoever deletes the branch means to start over.
  for (const { story } of isNewBranch ? ledger.all() : []) {
    const event = { kind: "retried" as const, story, restart: {} };
    const { effects } = await ledger.apply(story, event, { prd: prd(), tip, now: Date.now() });
    for (const effect of effects)
      if (effect.kind === "park") context.terminal.print(describeParking(story.id, effect.ref), "yellow");
  }
  await adoptDriversStory(context, local, ledger);

  const pushed = origin && new PushedBranch(context, local, origin, lanes);
  await pushed?.tryToCatchUp();
  const branch = pushed ?? local;
  const backups = origin && new Backups(context, origin, lanes, branch);
  await backups?.adopt(ledger, wantedStories(prd(), flags));
  ledger.onTransition = (transition) => backups?.noteTransition(transition);
  const slots = new CheckSlots(() => runSettings(prd(), flags).checkJobs);
  return {
    steps: { home: context, lanes, slots, flags, committer, signsCommits: signs, alwaysRewritten: new Set() },
    branch,
    ledger,
    backups,
    board,
  };
}
