// A night, in one loop. Only the coordinator changes a stage, the totals, the ending, the journal or the branch.
// The steps run beside it, and send it events. story.ts says what each event means.

import type { Setback } from "../agents/pool.ts";
import { AgentPool, waitReason } from "../agents/pool.ts";
import type { NamedChange } from "../backlog/merge-or-revert.ts";
import type { Prd, Story } from "../backlog/types.ts";
import type { Tally } from "../core/decide.ts";
import { readyStories } from "../core/decide.ts";
import type { Ending } from "../core/ending.ts";
import { errorEnding, failureEnding, signalEnding } from "../core/ending.ts";
import { RUNS } from "../core/paths.ts";
import type { CheckResult } from "../core/verdict.ts";
import type { Move } from "../git/branch.ts";
import {
  COMMANDS,
  finalCheckEnding,
  haltOf,
  heldEnding,
  isPastDeadline,
  strayedEnding,
  withCaveats,
} from "./endings.ts";
import type { Progress, Step, StepResult, StoryEvent } from "./events.ts";
import { INTERRUPTED } from "./events.ts";
import { FeatureGate } from "./feature-gate.ts";
import { Inbox } from "./inbox.ts";
import type { Iteration } from "./iteration.ts";
import type { Ledger } from "./ledger.ts";
import type {
  AcceptResult,
  BlockingChange,
  Job,
  LaneOutput,
  Ports,
  TipCheck,
  TipJob,
  TipResult,
  TriedChange,
  Wait,
} from "./ports.ts";
import type { Candidate } from "./proven.ts";
import { isUnderWay } from "./proven.ts";
import { ChangeSlot, settleChange } from "./queue/direct-change.ts";
import { Holds } from "./queue/holds.ts";
import { queueActions, queueOf } from "./queue/order.ts";
import { statusChange } from "./queue/status-change.ts";
import { TipHealth } from "./queue/tip.ts";
import type { Answer, RequestContext } from "./requests.ts";
import { serve } from "./requests.ts";
import type { Start } from "./schedule.ts";
import { schedule, waitForDependencies, waitsOutsideRun } from "./schedule.ts";
import type { RunFlags, RunSettings } from "./settings.ts";
import { builders, runSettings } from "./settings.ts";
import type { Conditions, StoryState } from "./story.ts";
import { advance, newState } from "./story.ts";
import { RunTotals } from "./totals.ts";
import { BEHIND_REMOTE, ONE_AT_A_TIME, waitForEnd } from "./waits.ts";

/** How often the user's edits and requests, and an agent's limit, are looked at. */
const POLL_MS = 250;

type Message =
  | { kind: "progress"; story: Story; event: Progress; saved(): void }
  | { kind: "result"; story: Story; event?: StepResult }
  | { kind: "tip"; check: TipCheck; commit: string; result?: TipResult }
  | { kind: "acceptance"; commit: string; result?: AcceptResult }
  | { kind: "change"; result?: TriedChange }
  | { kind: "setback"; setback: Setback }
  | { kind: "error"; error: unknown };

/** How a run ended, and what it did. */
export interface Night {
  ending: Ending;
  totals: RunTotals;
}

export class Coordinator {
  private ports: Ports;
  private ledger: Ledger;
  private flags: RunFlags;
  private runId: string;
  private agents: AgentPool;
  private inbox = new Inbox<Message>();
  private tip = new TipHealth();
  private holds = new Holds();
  private change = new ChangeSlot();
  private gate: FeatureGate;
  private totals = new RunTotals();
  /** For each story that has a lane: its output, and what cancels its step while one runs. */
  private lanes = new Map<string, LaneOutput>();
  private steps = new Map<string, AbortController>();
  /** Once set, nothing more is started. */
  private ending?: Ending;
  /** After an error of the coordinator's own, nothing more lands. */
  private hasFailed = false;
  private lastBacklog?: Prd;

  constructor(ports: Ports, ledger: Ledger, flags: RunFlags, runId: string) {
    this.ports = ports;
    this.ledger = ledger;
    this.flags = flags;
    this.runId = runId;
    this.gate = new FeatureGate(flags);
    this.agents = new AgentPool({
      terminal: ports.output.terminal,
      settings: () => this.settings,
      slots: () => Math.min(this.jobs, this.openStories().length),
      mayWait: () => this.mayWait(),
      onSetback: (setback) => this.inbox.post({ kind: "setback", setback }),
    });
  }

  async run(): Promise<Night> {
    for (;;) {
      // These are taken first, so that what an agent did to the checkout is seen before its result is.
      const messages = this.inbox.takeAll();
      const isBehindRemote = await this.guarded(() => this.followBranch());
      await this.receiveAll(messages);
      await this.guarded(() => this.serveRequests());

      // Once the branch has moved, everything is looked at afresh.
      const mayMove = !isBehindRemote && !this.hasFailed && !this.change.isBusy;
      if (mayMove && (await this.guarded(() => this.moveBranch()))) continue;

      const ending = (await this.guarded(() => this.startWhatCan(isBehindRemote))) ?? this.ending;
      if (ending && this.isIdle()) return this.sumUp(ending);
      await this.inbox.wait(POLL_MS);
    }
  }

  // ---- Events

  private async receiveAll(messages: Message[]): Promise<void> {
    for (const message of messages) await this.guarded(() => this.receive(message));
  }

  private async receive(message: Message): Promise<void> {
    switch (message.kind) {
      case "progress":
        return this.apply(message.story, message.event).finally(message.saved);
      case "result": {
        const event = message.event ?? { kind: "failed", failure: INTERRUPTED };
        const redBase = event.kind === "failed" && event.failure.redBase;
        this.steps.delete(message.story.id);
        await this.apply(message.story, event);
        return redBase ? this.noteRedTip(redBase.commit, redBase.check) : undefined;
      }
      case "tip":
        this.tip.running = undefined;
        return message.result && this.noteTipResult(message.check, message.commit, message.result);
      case "acceptance":
        if (message.result?.entry) this.ledger.recordAcceptance(message.result.entry);
        return this.gate.noteResult(message.commit, message.result);
      case "change":
        return this.change.noteResult(message.result);
      case "setback": {
        const { consequence, fault, agent } = message.setback;
        if (consequence.kind === "end")
          this.ending ??= failureEnding(
            consequence.reason,
            consequence.failure,
            this.settings.maxWaitSeconds,
            COMMANDS,
          );
        if (consequence.kind === "wait")
          this.ledger.recordWait({ seconds: consequence.seconds, reason: waitReason(fault), agent: agent.name });
        return this.ports.output.announceSetback(message.setback);
      }
      case "error":
        this.ending ??= errorEnding(message.error);
    }
  }

  /** Moves a story to its next stage, and does what that calls for. */
  private async apply(story: Story, event: StoryEvent): Promise<void> {
    const { output } = this.ports;
    const before = this.ledger.states.get(story.id) ?? newState(story);
    const transition = await this.ledger.apply(story, event, this.conditionsOf(story));
    const { state, effects } = transition;

    if (event.kind === "started")
      this.lanes.set(story.id, output.openLane({ ...before, story }, event.iteration, this.settings.stuckThreshold));
    const lane = this.lanes.get(story.id);
    if (state.stage.name === "queued" && !isUnderWay(state.stage.trial)) lane?.setPhase("queued");
    output.announce(before, transition);

    for (const effect of effects) {
      if (effect.kind === "run" && lane) this.startStep(state, effect.step, lane);
      if (effect.kind === "cancel") this.steps.get(story.id)?.abort();
      if (effect.kind === "finish") {
        this.totals.count(effect.entry);
        this.ending ??= this.tip.endingAfterAttempt(effect.entry, this.settings);
        this.lanes.delete(story.id);
        lane?.close();
      }
    }
  }

  private startStep({ story, past, iteration }: StoryState, step: Step, { terminal, log, setPhase }: LaneOutput): void {
    const { lane, review, began } = iteration as Iteration;
    const cancellation = new AbortController();
    const job: Job = {
      ...this.ports.branch.snapshot,
      ...{ story, past, lane, review, terminal, log, setPhase },
      // The checks of the queue come first, since only those can free a lane.
      priority: step.name === "prove" ? began : 0,
      redCheck: this.tip.redFromTheStart,
      agents: this.agents,
      interruption: AbortSignal.any([this.ports.interruption, cancellation.signal]),
      mayWait: () => this.mayWait(),
      report: (event) => new Promise((saved) => this.inbox.post({ kind: "progress", story, event, saved })),
    };
    this.steps.set(story.id, cancellation);
    this.inBackground(this.ports.steps.run(step, job), (event) => ({ kind: "result", story, event }));
  }

  /** If the work throws, the run ends, and its message comes with no value. */
  private inBackground<Value>(work: Promise<Value>, toMessage: (value?: Value) => Message): void {
    void work
      .catch((error) => void this.inbox.post({ kind: "error", error }))
      .then((value) => this.inbox.post(toMessage(value)));
  }

  private serveRequests(): Promise<void> {
    const context: RequestContext = {
      ledger: this.ledger,
      prd: () => this.prd,
      apply: (story, event) => this.apply(story, event),
      changeBacklog: (subject, prd) => this.ports.branch.commitBacklog(subject, prd),
    };
    return this.ports.mailbox.answerEach((request) =>
      request.kind === "change" ? this.serveChange(request.change) : serve(context, request),
    );
  }

  private async serveChange(change: NamedChange): Promise<Answer | undefined> {
    const { branch, steps } = this.ports;
    const tried = this.change.resultFor(change, branch.snapshot.tip, () =>
      this.inBackground(steps.tryChange(change, this.tipJob()), (result) => ({ kind: "change", result })),
    );
    const answer = tried && (await this.overNetwork(settleChange(branch, change, tried)));
    if (answer?.kind !== "done") return answer;
    if (tried?.kind === "green") this.tip.noteLanding(tried.candidate);
    await this.overNetwork(branch.publish());
    return answer;
  }

  // ---- The branch

  /** Tells whether something of the user's keeps the branch from catching up with the remote. */
  private async followBranch(): Promise<boolean> {
    const news = await this.ports.branch.follow((id) => this.ledger.isRunning(id));
    if (news.stray) this.ending ??= strayedEnding(this.prd.branchName, news.stray.id, news.stray.commit);
    if (news.outsideCommit) this.tip.noteOutsideCommit(news.outsideCommit);
    if (news.heldBy) this.holdBranch(news.heldBy);
    this.totals.passedByEdit.push(...(news.passedByEdit ?? []));

    if (this.prd !== this.lastBacklog) {
      this.lastBacklog = this.prd;
      for (const { story } of this.ledger.all()) await this.apply(story, { kind: "edited" });
    }
    await this.holds.update((id) => this.ledger.states.get(id)?.stage.name === "proven");
    return news.heldBy !== undefined;
  }

  /** Records a story's new status or an acceptance, or else works the queue. Tells whether that changed anything. */
  private async moveBranch(): Promise<boolean> {
    const [unrecorded] = this.unrecorded();
    const move = unrecorded
      ? await this.recordStatus(unrecorded)
      : ((await this.recordAcceptance()) ?? (await this.workQueue()));
    this.holdBranch(move?.kind === "held" ? move.by : undefined);
    return move !== undefined && move.kind !== "held";
  }

  private async recordStatus(state: StoryState): Promise<Move> {
    const { subject, prd } = statusChange(state, this.prd);
    const move = await this.ports.branch.commitBacklog(subject, prd);
    if (move.kind !== "moved") return move;
    await this.apply(state.story, { kind: "recorded" });
    await this.overNetwork(this.ports.branch.publish());
    return move;
  }

  private async recordAcceptance(): Promise<Move | undefined> {
    const { branch, output } = this.ports;
    const change = this.gate.unrecorded(this.prd);
    if (!change) return undefined;
    const before = branch.snapshot.tip;
    const move = await branch.commitBacklog(change.subject, change.prd);
    if (move.kind !== "moved") return move;
    this.gate.noteRecorded(before, branch.snapshot.tip, change.added);
    this.tip.noteBacklogCommit(before, branch.snapshot.tip);
    for (const { id, acceptanceCriteria } of change.added)
      output.terminal.print(`A requirement is unmet, and is now ${id}: ${acceptanceCriteria[0]}`, "yellow");
    this.ending ??= this.gate.endingAfterGaps;
    await this.overNetwork(branch.publish());
    return move;
  }

  private async workQueue(): Promise<Move | undefined> {
    if (this.ports.interruption.aborted) return undefined;
    const actions = queueActions(queueOf(this.ledger.all()), this.ports.branch.snapshot.tip, this.flags.land);
    // The head comes last, so that those behind it are being checked while it lands.
    for (const action of actions.toReversed()) {
      const { story } = this.ledger.states.get(action.id) as StoryState;
      if (action.kind === "cancel") this.steps.get(story.id)?.abort();
      else if (action.kind === "check") await this.apply(story, { kind: "check-wanted", parent: action.parent });
      else if (action.kind === "investigate") await this.apply(story, { kind: "investigation-wanted" });
      else if (action.kind === "blame") await this.apply(story, { ...action, kind: "failed" });
      else if (!this.flags.land) await this.apply(story, { kind: "left-under-ref" });
      else return this.land(story, action.candidate);
    }
    return undefined;
  }

  private async land(story: Story, candidate: Candidate): Promise<Move> {
    const toBlock: BlockingChange = (failure) => {
      const queued = this.ledger.states.get(story.id) as StoryState;
      return statusChange(advance(queued, { kind: "failed", failure }, this.conditionsOf(story)).state, this.prd);
    };
    const move = await this.overNetwork(this.ports.branch.land(candidate, toBlock));
    if (move.kind === "refused") {
      await this.apply(story, { kind: "failed", failure: move.failure });
      if (move.isRecorded) await this.apply(story, { kind: "recorded" });
      return { kind: "stale" };
    }
    if (move.kind === "moved") {
      this.tip.noteLanding(candidate);
      await this.apply(story, { kind: "landed" });
    }
    if (move.kind !== "held" || !move.obstacle) return move;

    // Only this story's files are in the way, so it gives up its lane and its place.
    this.holds.holdStory(story.id, move.by, move.obstacle);
    await this.apply(story, {
      kind: "failed",
      failure: { ...INTERRUPTED, reason: `it is proven, and waits for ${move.by}` },
    });
    return { kind: "stale" };
  }

  /** A push can take minutes, and the steps go on meanwhile. */
  private async overNetwork<Value>(work: Promise<Value>): Promise<Value> {
    if (!this.flags.push) return work;
    const settled = work.then(
      () => true,
      () => true,
    );
    while (!(await Promise.race([settled, this.inbox.wait(POLL_MS)]))) await this.receiveAll(this.inbox.takeAll());
    return work;
  }

  private holdBranch(by: string | undefined): void {
    this.holds.holdBranch(by);
    if (!this.holds.branch) return;
    this.ports.output.terminal.warn(`Before ${this.prd.branchName} can move, the run waits for ${by}.`);
    this.ending ??= heldEnding(this.holds.branch, this.settings);
  }

  // ---- The tip

  private tipJob(): TipJob {
    return { ...this.ports.branch.snapshot, mayWait: () => this.mayWait() };
  }

  private startTipCheck(check: TipCheck): void {
    const job = this.tipJob();
    this.tip.begin(check);
    const work = this.ports.steps.checkTip(check, job);
    this.inBackground(work, (result) => ({ kind: "tip", check, commit: job.tip, result }));
  }

  private startAcceptance(): void {
    const job = { ...this.tipJob(), agents: this.agents };
    this.gate.isRunning = true;
    this.inBackground(this.ports.steps.accept(job), (result) => ({ kind: "acceptance", commit: job.tip, result }));
  }

  private async noteTipResult(check: TipCheck, commit: string, { failed, story, flakes }: TipResult): Promise<void> {
    this.totals.flakes.push(...flakes);
    if (this.ports.interruption.aborted) return;
    if (!failed) return this.tip.noteGreen(check, commit);
    if (story) return this.apply(story, { kind: "broke", check: failed, passes: this.tip.countBreakage(story.id) });
    if (check.name === "final") this.ending = finalCheckEnding(failed, check.hasAllPassed);
    else this.noteRedTip(commit, failed);
  }

  private noteRedTip(commit: string, check: CheckResult): void {
    const red = this.tip.noteRed(commit, check, this.settings);
    this.ending ??= this.tip.endingAfterLook(this.settings);
    if (!red || this.ending) return;
    this.ledger.recordWait({ seconds: red.seconds, reason: "red-tip" });
    this.ports.output.announceRedTip(red);
  }

  // ---- Starting and ending

  /** Gives the ending that holds once the running stories are done, if there is one. */
  private async startWhatCan(isBehindRemote: boolean | undefined): Promise<Ending | undefined> {
    if (this.cannotLand()) await this.emptyQueue();
    const ending = this.ending ?? this.reasonToEnd();
    const check = this.tipCheckDue(ending);
    if (check) this.startTipCheck(check);
    else if (
      ending?.reason === "complete" &&
      this.isIdle() &&
      this.mayWait() &&
      this.gate.isDue(this.ports.branch.snapshot)
    )
      this.startAcceptance();

    const open = this.openStories();
    const held = this.holds.waits;
    const pause = isBehindRemote ? BEHIND_REMOTE : this.tip.pause;
    // A story that the user's edit held up is still part of an attempt that was begun.
    const stop = ({ id }: Story): Wait | undefined =>
      ending && !(this.holds.cleared.has(id) && this.mayWait()) ? waitForEnd(ending) : undefined;
    const { starts, waits } = schedule({
      open: this.agents.inTurn(open),
      states: this.ledger.states,
      jobs: this.jobs,
      slowdown: this.tip.redFromTheStart && ONE_AT_A_TIME,
      buildsLeft: this.settings.maxIterations - this.tally().iterations,
      obstacle: (story) => held.get(story.id) ?? stop(story) ?? pause,
      builderObstacle: (story) =>
        this.agents.obstacle("build", builders(this.prd, this.flags, story, this.attemptsOf(story))),
    });
    for (const start of starts) await this.startStory(start);

    const inLanes = [...this.lanes.values()].map(({ wait }) => wait());
    this.totals.noteWaits([...waits.values(), ...inLanes, waitForDependencies(this.prd, open, this.jobs)]);
    const outside = waitsOutsideRun(this.prd, open, this.totals.notLanded);
    this.ports.output.show(
      new Map([...outside, ...waits]),
      queueOf(this.ledger.all()).map(({ id }) => id),
    );
    return ending;
  }

  private startStory({ story, lane, earlier }: Start): Promise<void> {
    const attempt = this.attemptsOf(story) + 1;
    const log = `${RUNS}/${this.runId}-${++this.totals.started}-${story.id}.log`;
    const { review } = this.settings;
    const iteration = { run: this.runId, lane, attempt, log, began: Date.now(), review, earlier, facts: {} };
    return this.apply(story, { kind: "started", story, iteration });
  }

  private tipCheckDue(ending: Ending | undefined): TipCheck | undefined {
    const { tip } = this.ports.branch.snapshot;
    if (this.tip.running) return undefined;
    if (!ending) return this.tip.due(tip);
    const mayCheck = this.isIdle() && !this.cannotLand() && !["error", "checks", "strayed"].includes(ending.reason);
    return mayCheck ? this.tip.dueAtTheEnd(tip, this.prd, ending.reason === "complete") : undefined;
  }

  /** What is proven stays so, and the next run lands it. */
  private async emptyQueue(): Promise<void> {
    for (const { story, stage } of this.ledger.all()) {
      if (stage.name !== "queued") continue;
      if (this.steps.has(story.id)) this.steps.get(story.id)?.abort();
      else await this.apply(story, { kind: "failed", failure: INTERRUPTED });
    }
  }

  /** Unlike `ending`, this may cease to hold, as when the user adds a story. */
  private reasonToEnd(): Ending | undefined {
    const { prd, flags, settings, holds } = this;
    const open = this.openStories();
    const run = { prd, flags, settings, tally: this.tally(), notLanded: this.totals.notLanded };
    const areAllHeld = holds.latest && open.every(({ id }) => holds.waits.has(id));
    return (
      signalEnding(this.ports.interruption, COMMANDS) ??
      (holds.latest && areAllHeld ? heldEnding(holds.latest, settings) : undefined) ??
      haltOf({ ...run, hasReadyStory: open.length > 0, stopRequested: this.ports.mailbox.isStopRequested() })
    );
  }

  private mayWait(): boolean {
    const { interruption, mailbox } = this.ports;
    return !this.ending && !interruption.aborted && !mailbox.isStopRequested() && !isPastDeadline(this.flags);
  }

  private cannotLand(): boolean {
    return this.hasFailed || this.ports.interruption.aborted || (this.holds.branch !== undefined && !this.mayWait());
  }

  private isIdle(): boolean {
    const isWorking = this.steps.size > 0 || this.tip.running || this.gate.isRunning || this.change.isBusy;
    if (isWorking || !this.inbox.isEmpty) return false;
    if (this.cannotLand()) return true;
    const { latest, branch } = this.holds;
    const waitsForUser = branch || (latest && this.mayWait() && !heldEnding(latest, this.settings));
    return !waitsForUser && !this.unrecorded().length && !queueOf(this.ledger.all()).length;
  }

  private sumUp(ending: Ending): Night {
    const last =
      signalEnding(this.ports.interruption, COMMANDS) ??
      this.ending ??
      this.gate.ending(ending, this.ports.branch.snapshot);
    return { ending: withCaveats(last, this.totals), totals: this.totals };
  }

  /** An error ends the run, but the steps that are running may finish. */
  private async guarded<Value>(act: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await act();
    } catch (error) {
      this.ending ??= errorEnding(error);
      this.hasFailed = true;
      return undefined;
    }
  }

  // ---- What is true now

  private get prd(): Prd {
    return this.ports.branch.snapshot.controls.prd;
  }

  private get settings(): RunSettings {
    return runSettings(this.prd, this.flags);
  }

  private get jobs(): number {
    return this.tip.redFromTheStart ? 1 : this.settings.jobs;
  }

  private conditionsOf({ id }: Story): Conditions {
    const { tip } = this.ports.branch.snapshot;
    return { prd: this.prd, tip, tipState: this.tip.state, now: Date.now(), phases: this.lanes.get(id)?.phases.spans };
  }

  private attemptsOf({ id }: Story): number {
    return this.ledger.states.get(id)?.past.attempts ?? 0;
  }

  private openStories(): Story[] {
    const isWanted = ({ id }: Story): boolean => !this.flags.stories.length || this.flags.stories.includes(id);
    return readyStories(this.prd.userStories).filter(
      (story) => isWanted(story) && !this.totals.notLanded.includes(story.id),
    );
  }

  private unrecorded(): StoryState[] {
    return this.ledger.all().filter(({ stage }) => stage.name === "blocking" || stage.name === "reopening");
  }

  /** A builder that is running counts as an iteration already. */
  private tally(): Tally {
    const hasBuilder = ({ stage, iteration }: StoryState): boolean =>
      stage.name === "preparing" || Boolean(iteration?.facts.agent);
    const iterations = this.totals.tally.iterations + this.ledger.all().filter(hasBuilder).length;
    return { ...this.totals.tally, ...this.agents.spent, iterations };
  }
}
