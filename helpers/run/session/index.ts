// One run, from taking the lock to the summary: it connects the coordinator to git, the lanes and the terminal.

import { existsSync, writeFileSync } from "node:fs";
import type { Prd } from "../../backlog/types.ts";
import { clearGitLocks, excludeRuntimeFiles } from "../../core/clutter.ts";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import type { Ending } from "../../core/ending.ts";
import { errorEnding } from "../../core/ending.ts";
import { ensureProgressFile, makeRunsFolder, remove } from "../../core/files.ts";
import { record, unlessEmpty } from "../../core/journal.ts";
import { COMPLETE, STOP } from "../../core/paths.ts";
import { secondsSince, timestamp } from "../../core/text.ts";
import { ResultBranch } from "../../git/branch.ts";
import { ensureCommitter, signsCommits } from "../../git/commits.ts";
import { inspectLock } from "../../history/lock.ts";
import { CheckSlots } from "../checks/slots.ts";
import type { Controls } from "../controls.ts";
import { controlsAt } from "../controls.ts";
import { Coordinator } from "../coordinator.ts";
import { isPastDeadline } from "../endings.ts";
import { removeOldFiles } from "../lanes/housekeeping.ts";
import { Lanes } from "../lanes/index.ts";
import { openSandbox } from "../lanes/sandbox/index.ts";
import type { Ledger } from "../ledger.ts";
import { emptyMailbox, isRunLive, openMailbox } from "../mailbox.ts";
import type { Board } from "../output/board.ts";
import { Notifier } from "../output/notify.ts";
import { describeParking, Reporter } from "../output/reporter.ts";
import type { View } from "../output/view.ts";
import type { Branch } from "../ports.ts";
import { LiveBacklog } from "../queue/live-backlog.ts";
import { Backups } from "../remote/backups.ts";
import { TOKEN_VARIABLE } from "../remote/connection.ts";
import { Origin } from "../remote/origin.ts";
import { PushedBranch } from "../remote/pushed-branch.ts";
import type { RunFlags } from "../settings.ts";
import { allAgents, laneSettings, runSettings, wantedStories } from "../settings.ts";
import type { StepContext } from "../steps/context.ts";
import { stepsIn } from "../steps/index.ts";
import { stayAwake } from "./awake.ts";
import { enterBranch } from "./enter-branch.ts";
import { adoptDriversStory, refuseUnfinishedIteration } from "./handover.ts";
import { refuseRunElsewhere, withLock } from "./lock.ts";
import { refuseUnlessRunnable } from "./preflight.ts";
import { recover } from "./recovery.ts";

export interface Launch {
  /** As they were found, before any switch of branch. */
  controls: Controls;
  flags: RunFlags;
  view: View;
  /** Called once the run has its branch, and before anything starts. */
  onStart(context: Context, prd: Prd): Promise<void>;
  /** Called once the journal has the end of the run. */
  onEnd(context: Context, prd: Prd, ending: Ending): void;
}

interface Parts {
  steps: StepContext;
  branch: Branch;
  ledger: Ledger;
  backups?: Backups;
}

/** Gives the exit code. What is refused before the run has begun is thrown, and leaves no line in the journal. */
export async function runSession(repo: Repo, launch: Launch): Promise<number> {
  const { [TOKEN_VARIABLE]: pushToken, ...env } = repo.env;
  const { branchName } = launch.controls.prd;
  refuseRunElsewhere(repo, branchName);
  // Taking over a crashed driver's lock would make its iteration look as if a person had removed that.
  if (inspectLock(repo.root).state !== "alive") await refuseUnfinishedIteration(repo);
  if (!isRunLive(repo)) emptyMailbox(repo);

  return withLock({ ...repo, env }, branchName, launch.view, async (context, board) => {
    for (const sentinel of [STOP, COMPLETE]) remove(at(context, sentinel));
    const parts = await assemble(context, board, launch, pushToken);
    const letSleep = stayAwake(launch.view, env);
    try {
      return await runCoordinator(context, board, launch, parts);
    } finally {
      letSleep();
      await parts.steps.lanes.close();
    }
  });
}

/** From whatever the checkout looks like to a branch on which stories can start. */
async function assemble(
  context: Context,
  board: Board,
  { controls, flags }: Launch,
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
  await enterBranch(context, results);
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

  const branch = origin ? new PushedBranch(context, local, origin, lanes) : local;
  const backups = origin && new Backups(context, origin, lanes, branch);
  await backups?.adopt(ledger, wantedStories(prd(), flags));
  ledger.onTransition = (transition) => backups?.noteTransition(transition);
  const slots = new CheckSlots(() => runSettings(prd(), flags).checkJobs);
  return {
    steps: { home: context, lanes, slots, flags, committer, signsCommits: signs, alwaysRewritten: new Set() },
    branch,
    ledger,
    backups,
  };
}

async function runCoordinator(context: Context, board: Board, launch: Launch, parts: Parts): Promise<number> {
  const { steps, branch, ledger } = parts;
  const { flags, view } = launch;
  const began = Date.now();
  const prd = (): Prd => branch.snapshot.controls.prd;
  const notifier = new Notifier(context);
  const { maxIterations, jobs } = runSettings(prd(), flags);
  record(context, "run-start", {
    runtime: "run",
    maxIterations: Number.isFinite(maxIterations) ? maxIterations : undefined,
    jobs,
  });
  await launch.onStart(context, prd());

  const ports = {
    branch,
    steps: stepsIn(steps),
    output: new Reporter(context, view, board, (notice) => notifier.send(prd(), notice)),
    mailbox: openMailbox(context),
    interruption: context.interruption,
  };
  const night = await new Coordinator(ports, ledger, flags, context.runId).run();
  const ending = await publishRest(parts, night.ending);

  const { reason, exitCode, message } = ending;
  const { limits, flakes, flagged } = night.totals;
  const seconds = secondsSince(began);
  view.close();
  if (reason === "complete" && prd().userStories.every(({ status }) => status === "passed"))
    writeFileSync(at(context, COMPLETE), `${timestamp()}\n`);
  record(context, "run-end", { reason, exitCode, seconds, message, limits, flakes: unlessEmpty(flakes) });
  launch.onEnd(context, prd(), ending);
  notifier.send(prd(), { event: "end", message, reason, exitCode, seconds, flagged });
  await notifier.finish();
  return exitCode;
}

/** The user's last edits, the scaffold if no story landed, and the work of the open stories are not pushed yet. */
async function publishRest({ branch, ledger, backups }: Parts, ending: Ending): Promise<Ending> {
  const mayPublish = ending.reason !== "signal" && ending.reason !== "error";
  const published = mayPublish ? await branch.publish().then(() => ending, errorEnding) : ending;
  await backups?.finish(ending.reason === "signal" ? [] : ledger.all());
  return published;
}
