// The loop of a run: keep the lanes full, and end when nothing more may start and nothing is in hand.
import { setTimeout as sleep } from "node:timers/promises";
import { decide, type Situation } from "#core/decide.ts";
import { type Ending, errorEnding, haltEnding, signalEnding } from "#core/ending.ts";
import { makeRunsFolder } from "#core/files.ts";
import { findStory } from "#core/prd.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { type Assignment, attempt, needsBuilding } from "./attempt.ts";
import { isSettled } from "./backlog.ts";
import { completeEnding, deadlineEnding, nothingReadyEnding } from "./endings.ts";
import { type Field, openStories, pickStory } from "./pick.ts";
import { parkAbandonedStories } from "./recovery.ts";
import { COMMANDS, checksFor, isPastDeadline, isStopRequested, type Run, settingsNow } from "./run.ts";
import { builders, wantedStories } from "./settings.ts";
import { checkBaseline, reopenBrokenStory } from "./tip-checks.ts";
import type { View } from "./view/index.ts";

/** How often the user's edits, a request to stop and a resting agent are looked at. */
const POLL_MS = 500;

interface InHand {
  lane: number;
  isBuilt: boolean;
  cancel(): void;
}

export class Scheduler {
  private run: Run;
  private view: View;
  private inHand = new Map<string, InHand>();
  /** With --no-land, the stories that this run has finished. */
  private proven: string[] = [];
  /** The last story to land, and the tip that it made. Its checks have just passed there. */
  private lastLanded?: { story: Story; tip: string };
  private hasBaseline = false;
  private serial = 0;
  private wakeUp = new AbortController();

  constructor(run: Run, view: View) {
    this.run = run;
    this.view = view;
  }

  async toTheEnd(): Promise<Ending> {
    for (;;) {
      const ending = await this.step().catch((error) => {
        this.run.ending ??= errorEnding(error);
        return this.run.ending;
      });
      if (ending && !this.inHand.size) return signalEnding(this.run.interruption, COMMANDS) ?? ending;
      await sleep(POLL_MS, undefined, { signal: this.wakeUp.signal }).catch(() => {});
      this.wakeUp = new AbortController();
    }
  }

  /** Starts all that can start. Gives the ending that holds once the stories in hand are done, if there is one. */
  private async step(): Promise<Ending | undefined> {
    const { run } = this;
    if (run.interruption.aborted) return signalEnding(run.interruption, COMMANDS);
    makeRunsFolder(run.root);
    run.backlog.refresh();
    this.cancelUnwanted();
    parkAbandonedStories(run);
    for (;;) {
      const ending = run.ending ?? signalEnding(run.interruption, COMMANDS) ?? this.halt();
      if (ending?.reason === "complete" && !this.inHand.size && (await this.reopenBrokenStory())) continue;
      if (ending) return ending;
      if (!this.hasBaseline) {
        this.hasBaseline = true;
        run.ending ??= await checkBaseline(run);
        run.backlog.refresh();
      } else if (!this.startOne()) return undefined;
    }
  }

  private field(): Field {
    const { backlog, flags, stories, redCheck } = this.run;
    return {
      stories: backlog.prd.userStories,
      isWanted: ({ id }) => (!flags.stories.length || flags.stories.includes(id)) && !this.proven.includes(id),
      inHand: [...this.inHand.keys()],
      states: new Map(stories.all().map((state) => [state.story.id, state])),
      jobs: redCheck ? 1 : settingsNow(this.run).jobs,
    };
  }

  private halt(): Ending | undefined {
    const { run } = this;
    const { prd } = run.backlog;
    const [settings, wanted] = [settingsNow(run), wantedStories(prd, run.flags)];
    const building = [...this.inHand.values()].filter(({ isBuilt }) => !isBuilt).length;
    const situation: Situation = {
      allPassed: wanted.every(({ status }) => status === "passed"),
      hasReadyStory: openStories(this.field()).length > 0,
      stopRequested: isStopRequested(run),
      limit: settings.maxIterations,
      settings,
      tally: { ...run.tally, iterations: run.tally.iterations + building },
    };
    const decision = decide(situation);
    if (decision === "go") return isPastDeadline(run) ? deadlineEnding() : undefined;
    if (decision === "complete") return completeEnding(run);
    const isAnyBlocked = wanted.some(({ status, dependsOn = [] }) =>
      [status, ...dependsOn.map((id) => findStory(prd, id)?.status)].includes("blocked"),
    );
    if (decision === "needs-person" && !isAnyBlocked) return nothingReadyEnding(run, this.proven);
    return haltEnding(decision, situation, prd, COMMANDS);
  }

  private reopenBrokenStory(): Promise<boolean> {
    const { run, lastLanded } = this;
    const justProven = lastLanded?.tip === run.backlog.tip ? checksFor(run, lastLanded.story).commands : [];
    return reopenBrokenStory(run, wantedStories(run.backlog.prd, run.flags), justProven);
  }

  /** No agent goes on being paid for a story that the user has skipped or removed. */
  private cancelUnwanted(): void {
    for (const [id, { cancel }] of this.inHand) {
      const story = findStory(this.run.backlog.prd, id);
      if (!story || (isSettled(story) && this.run.stories.get(story).open?.building)) cancel();
    }
  }

  private startOne(): boolean {
    const { run } = this;
    const next = pickStory(this.field());
    if (!next) return false;
    const { story } = next;
    const isBuilt = !needsBuilding(run, story);
    const agent = isBuilt ? undefined : run.roster.available(builders(run.backlog.prd, run.flags, story));
    if (!isBuilt && !agent) return false;

    const taken = [...this.inHand.values()].map(({ lane }) => lane);
    let lane = 1;
    while (taken.includes(lane)) lane++;
    const cancellation = new AbortController();
    const assignment: Assignment = { ...next, lane, agent, serial: ++this.serial, cancellation: cancellation.signal };
    this.inHand.set(story.id, { lane, isBuilt, cancel: () => cancellation.abort() });
    attempt(run, assignment, this.view.openLane(lane, story.id)).then(({ outcome }) => {
      if (outcome === "proven") this.proven.push(story.id);
      if (outcome === "passed") this.lastLanded = { story, tip: run.backlog.tip };
      this.inHand.delete(story.id);
      this.wakeUp.abort();
    });
    return true;
  }
}
