// A night, in one loop. Only the coordinator changes a stage, the tally, the ending, the journal or the branch.
// The steps run beside it, and send it events. story.ts says what each event means.

import type { Setback } from "../agents/pool.ts";
import { AgentPool, waitReason } from "../agents/pool.ts";
import type { Prd, Story } from "../backlog/types.ts";
import type { Tally } from "../core/decide.ts";
import { readyStories } from "../core/decide.ts";
import type { Ending } from "../core/ending.ts";
import { checkEnding, errorEnding, failureEnding, signalEnding } from "../core/ending.ts";
import { RUNS } from "../core/paths.ts";
import { secondsSince } from "../core/text.ts";
import type { Move } from "../git/branch.ts";
import { COMMANDS, haltOf, heldEnding, isPastDeadline, strayedEnding, withCaveats } from "./endings.ts";
import type { Progress, Step, StepResult, StoryEvent } from "./events.ts";
import { INTERRUPTED } from "./events.ts";
import { Inbox } from "./inbox.ts";
import type { Ledger } from "./ledger.ts";
import type { Job, LaneOutput, Ports, TipCheck, TipResult } from "./ports.ts";
import type { Candidate } from "./proven.ts";
import { isUnderWay } from "./proven.ts";
import { queueActions, queueOf } from "./queue/order.ts";
import { statusChange } from "./queue/status-change.ts";
import { TipHealth } from "./queue/tip.ts";
import type { RequestContext } from "./requests.ts";
import { serve } from "./requests.ts";
import type { Start } from "./schedule.ts";
import { pauseOf, schedule, waitsOutsideRun } from "./schedule.ts";
import type { RunFlags, RunSettings } from "./settings.ts";
import { builders, runSettings, wantedStories } from "./settings.ts";
import type { StoryState } from "./story.ts";
import { newState } from "./story.ts";
import { RunTotals } from "./totals.ts";

/** How often the user's edits and requests, and an agent's limit, are looked at. */
const POLL_MS = 250;

type Message =
  | { kind: "progress"; story: Story; event: Progress; saved(): void }
  | { kind: "result"; story: Story; event: StepResult }
  | { kind: "tip"; check: TipCheck; commit: string; result?: TipResult }
  | { kind: "setback"; setback: Setback }
  | { kind: "error"; error: unknown };

/** How a run ended, and what it used. */
export interface Night {
  ending: Ending;
  tally: Tally;
  flagged: string[];
}

export class Coordinator {
  private ports: Ports;
  private ledger: Ledger;
  private flags: RunFlags;
  private runId: string;
  private agents: AgentPool;
  private inbox = new Inbox<Message>();
  private tip = new TipHealth();
  private totals = new RunTotals();
  /** For each story that has a lane: its output, and what cancels its step while one runs. */
  private lanes = new Map<string, LaneOutput>();
  private steps = new Map<string, AbortController>();
  /** Once set, nothing more is started. */
  private ending?: Ending;
  /** What of the user's keeps the branch from moving, and since when. */
  private held?: { by: string; since: number };
  private hasFailed = false;
  private followed?: Prd;

  constructor(ports: Ports, ledger: Ledger, flags: RunFlags, runId: string) {
    this.ports = ports;
    this.ledger = ledger;
    this.flags = flags;
    this.runId = runId;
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
      // Taken first, so that what an agent did to the checkout is seen before its result is.
      const messages = this.inbox.takeAll();
      const heldBy = await this.onBranch(() => this.followBranch());
      for (const message of messages) await this.guarded(() => this.receive(message));

      const move = heldBy ? { kind: "held" as const, by: heldBy } : await this.onBranch(() => this.moveBranch());
      if (move && move.kind !== "held") continue;
      this.noteHeld(move?.by);
      if (!heldBy)
        await this.onBranch(() => this.ports.mailbox.answerEach((request) => serve(this.context(), request)));

      const ending = await this.guarded(() => this.startWhatCan(heldBy));
      if (this.isIdle() && (ending ?? this.ending)) return this.outcome(this.ending ?? (ending as Ending));
      await this.inbox.wait(POLL_MS);
    }
  }

  // ---- Events

  private async receive(message: Message): Promise<void> {
    switch (message.kind) {
      case "progress":
        return this.apply(message.story, message.event).finally(message.saved);
      case "result":
        this.steps.delete(message.story.id);
        return this.apply(message.story, message.event);
      case "tip": {
        this.tip.isBeingChecked = false;
        const { check, commit, result } = message;
        const broke = result && this.tip.noteResult(check, commit, result);
        if (broke && result.story) await this.apply(result.story, broke);
        if (this.tip.redCheck?.timedOut)
          this.ending ??= checkEnding(this.tip.redCheck, "No story could pass", COMMANDS);
        return;
      }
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
    const before = this.ledger.states.get(story.id) ?? newState(story);
    const conditions = { prd: this.prd, tip: this.ports.branch.snapshot.tip, now: Date.now() };
    const transition = await this.ledger.apply(story, event, conditions);
    const { state, effects } = transition;

    if (event.kind === "started")
      this.lanes.set(
        story.id,
        this.ports.output.openLane({ ...before, story }, event.iteration, this.settings.stuckThreshold),
      );
    if (state.stage.name === "queued" && !isUnderWay(state.stage.trial)) this.lanes.get(story.id)?.setPhase("landing");
    this.ports.output.announce(before, transition);
    for (const effect of effects) {
      if (effect.kind === "run") this.startStep(state, effect.step);
      if (effect.kind === "cancel") this.steps.get(story.id)?.abort();
      if (effect.kind === "finish") {
        this.totals.count(effect.entry);
        this.ending ??= this.tip.hopelessEnding(effect.entry);
        this.lanes.get(story.id)?.close();
        this.lanes.delete(story.id);
      }
    }
  }

  private startStep({ story, past, iteration }: StoryState, step: Step): void {
    const cancellation = new AbortController();
    const job: Job = {
      ...this.ports.branch.snapshot,
      ...(this.lanes.get(story.id) as LaneOutput),
      ...{ story, past, lane: iteration?.lane ?? 1, review: iteration?.review ?? this.settings.review },
      redCheck: this.tip.redCheck,
      agents: this.agents,
      interruption: AbortSignal.any([this.ports.interruption, cancellation.signal]),
      report: (event) => new Promise((saved) => this.inbox.post({ kind: "progress", story, event, saved })),
    };
    this.steps.set(story.id, cancellation);
    this.inBackground(this.ports.steps.run(step, job), (event) => ({
      kind: "result",
      story,
      event: event ?? { kind: "failed", failure: INTERRUPTED },
    }));
  }

  /** An error ends the run, and then the message is made of no value. */
  private inBackground<Value>(work: Promise<Value>, toMessage: (value?: Value) => Message): void {
    void work
      .catch((error) => void this.inbox.post({ kind: "error", error }))
      .then((value) => this.inbox.post(toMessage(value)));
  }

  // ---- The branch

  /** Gives what keeps the branch from catching up with the remote, if anything does. */
  private async followBranch(): Promise<string | undefined> {
    const { stray, passedByEdit = [], heldBy } = await this.ports.branch.follow((id) => this.ledger.isRunning(id));
    if (stray) this.ending ??= strayedEnding(this.prd.branchName, stray.id, stray.commit);
    this.totals.passedByEdit.push(...passedByEdit);
    if (this.prd === this.followed) return heldBy;

    this.followed = this.prd;
    for (const { story } of this.ledger.all()) await this.apply(story, { kind: "edited" });
    return heldBy;
  }

  /** Moves the branch at most once: to record a story's new status, or else to land the head of the queue. */
  private async moveBranch(): Promise<Move | undefined> {
    const { branch } = this.ports;
    const [unrecorded] = this.unrecorded();
    if (unrecorded) {
      const { subject, prd, refs } = statusChange(unrecorded, this.prd);
      const move = await branch.commitBacklog(subject, prd);
      if (move.kind !== "moved") return move;
      await this.apply(unrecorded.story, { kind: "recorded" });
      await branch.publish(refs);
      return move;
    }

    if (this.ports.interruption.aborted) return undefined;
    let landing: { story: Story; candidate: Candidate } | undefined;
    for (const action of queueActions(queueOf(this.ledger.all()), branch.snapshot.tip, this.flags.land)) {
      const { story } = this.ledger.states.get(action.id) as StoryState;
      if (action.kind === "cancel") this.steps.get(story.id)?.abort();
      else if (action.kind === "check") await this.apply(story, { kind: "check-wanted", parent: action.parent });
      else if (action.kind === "blame") await this.apply(story, { ...action, kind: "failed" });
      else if (this.flags.land) landing = { story, candidate: action.candidate };
      else await this.apply(story, { kind: "left-under-ref" });
    }
    if (!landing) return undefined;

    const move = await branch.land(landing.candidate);
    if (move.kind === "held") this.lanes.get(landing.story.id)?.setPhase("waiting", `for ${move.by}`);
    if (move.kind !== "moved") return move;
    this.tip.noteLanding(landing.candidate);
    await this.apply(landing.story, { kind: "landed" });
    return move;
  }

  private noteHeld(by: string | undefined): void {
    this.held = by ? { by, since: this.held?.since ?? Date.now() } : undefined;
    if (!this.held) return;
    const { maxWaitSeconds } = this.settings;
    this.ports.output.terminal.warn(`Before ${this.prd.branchName} can move, the run waits for ${by}.`);
    if (secondsSince(this.held.since) >= maxWaitSeconds) this.ending ??= heldEnding(this.held.by, maxWaitSeconds);
  }

  private context(): RequestContext {
    return {
      ledger: this.ledger,
      prd: () => this.prd,
      apply: (story, event) => this.apply(story, event),
      changeBacklog: (subject, prd) => this.ports.branch.commitBacklog(subject, prd),
    };
  }

  // ---- Starting and ending

  /** Gives the ending that holds once the running stories are done, if there is one. */
  private async startWhatCan(heldBy: string | undefined): Promise<Ending | undefined> {
    if (this.cannotLand()) await this.emptyQueue();

    const halt = this.ending ?? this.halt();
    const wanted = wantedStories(this.prd, this.flags);
    const { tip } = this.ports.branch.snapshot;
    const isComplete = halt?.reason === "complete" && !this.ending && this.isIdle();
    const check = isComplete ? this.tip.storyChecksDue(tip, wanted) : halt ? undefined : this.tip.baselineDue();
    if (check && !this.tip.isBeingChecked) this.startTipCheck(check);

    const open = this.openStories();
    const { starts, waits } = schedule({
      open,
      states: this.ledger.states,
      jobs: this.jobs,
      buildsLeft: this.settings.maxIterations - this.tally().iterations,
      pause: pauseOf(halt, heldBy, this.tip.isBeingChecked),
      slowdown: this.tip.redCheck && "the checks fail at the tip, so stories go one at a time",
      agentObstacle: (story) => this.agents.obstacle("build", builders(this.prd, this.flags, story)),
    });
    for (const start of starts) await this.startStory(start);
    this.ports.output.showWaits(new Map([...waitsOutsideRun(this.prd, open, this.totals.notLanded), ...waits]));
    return halt;
  }

  private startStory({ story, lane, earlier }: Start): Promise<void> {
    const attempt = (this.ledger.states.get(story.id)?.past.attempts ?? 0) + 1;
    const log = `${RUNS}/${this.runId}-${++this.totals.started}-${story.id}.log`;
    const { review } = this.settings;
    const iteration = { run: this.runId, lane, attempt, log, began: Date.now(), review, earlier, facts: {} };
    return this.apply(story, { kind: "started", story, iteration });
  }

  private startTipCheck(check: TipCheck): void {
    const { snapshot } = this.ports.branch;
    this.tip.isBeingChecked = true;
    this.inBackground(this.ports.steps.checkTip(check, snapshot), (result) => ({
      kind: "tip",
      check,
      commit: snapshot.tip,
      result: this.ports.interruption.aborted ? undefined : result,
    }));
  }

  /** What is proven stays so, and the next run lands it. */
  private async emptyQueue(): Promise<void> {
    for (const { story, stage } of this.ledger.all()) {
      if (stage.name !== "queued") continue;
      if (this.steps.has(story.id)) this.steps.get(story.id)?.abort();
      else await this.apply(story, { kind: "failed", failure: INTERRUPTED });
    }
  }

  private halt(): Ending | undefined {
    const { prd, flags, settings } = this;
    const hasReadyStory = this.openStories().length > 0;
    const stopRequested = this.ports.mailbox.isStopRequested();
    return (
      signalEnding(this.ports.interruption, COMMANDS) ??
      haltOf({
        prd,
        flags,
        settings,
        hasReadyStory,
        stopRequested,
        tally: this.tally(),
        notLanded: this.totals.notLanded,
      })
    );
  }

  private mayWait(): boolean {
    const { interruption, mailbox } = this.ports;
    return !this.ending && !interruption.aborted && !mailbox.isStopRequested() && !isPastDeadline(this.flags);
  }

  private cannotLand(): boolean {
    return this.hasFailed || this.ports.interruption.aborted || (this.held !== undefined && !this.mayWait());
  }

  private isIdle(): boolean {
    if (this.steps.size || this.tip.isBeingChecked || !this.inbox.isEmpty) return false;
    const hasBranchWork = this.held || this.unrecorded().length || queueOf(this.ledger.all()).length;
    return !hasBranchWork || this.cannotLand();
  }

  private outcome(ending: Ending): Night {
    const last = signalEnding(this.ports.interruption, COMMANDS) ?? ending;
    return { ending: withCaveats(last, this.totals), tally: this.tally(), flagged: this.totals.flagged };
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

  /** After an error of the coordinator's own, the branch is left alone. */
  private async onBranch<Value>(act: () => Promise<Value>): Promise<Value | undefined> {
    return this.hasFailed ? undefined : this.guarded(act);
  }

  // ---- What is true now

  private get prd(): Prd {
    return this.ports.branch.snapshot.controls.prd;
  }

  private get settings(): RunSettings {
    return runSettings(this.prd, this.flags);
  }

  private get jobs(): number {
    return this.tip.redCheck ? 1 : this.settings.jobs;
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
