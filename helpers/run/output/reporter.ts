// Telling the user what happens: in the terminal, in the lock for `status`, and through loop.notify.

import { appendFileSync } from "node:fs";
import type { Setback } from "../../agents/pool.ts";
import { waitReason } from "../../agents/pool.ts";
import { NOTES } from "../../backlog/notes.ts";
import type { Context } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { makeRunsFolder } from "../../core/files.ts";
import { duration, oneLine, timestamp } from "../../core/text.ts";
import type { Colour } from "../../core/types.ts";
import { PhaseLog } from "../../history/phases.ts";
import { isAttempt } from "../../history/totals.ts";
import { describeFinding } from "../../proof/finding.ts";
import { listOf, withoutFullStop } from "../../text/wording.ts";
import type { Iteration, IterationEntry } from "../iteration.ts";
import type { LaneOutput, Output, Wait } from "../ports.ts";
import type { RedTip } from "../queue/tip.ts";
import type { StoryState, Transition } from "../story.ts";
import { provenRef } from "../work.ts";
import type { Board } from "./board.ts";
import type { Notice } from "./notify.ts";
import type { View } from "./view.ts";

const LONG_WAIT_SECONDS = 300;

export function describeParking(id: string, ref: string): string {
  return `${id} will not go on from its earlier work, which is parked at ${ref}`;
}

export class Reporter implements Output {
  terminal: View;
  private context: Context;
  private board: Board;
  private notify: (notice: Notice) => void;

  constructor(context: Context, view: View, board: Board, notify: (notice: Notice) => void) {
    this.context = context;
    this.terminal = view;
    this.board = board;
    this.notify = notify;
  }

  openLane({ story, stage }: StoryState, { lane, attempt, log }: Iteration, mostAttempts: number): LaneOutput {
    makeRunsFolder(this.context.root);
    appendFileSync(at(this.context, log), "");
    const phases = new PhaseLog();
    let current: Wait | undefined;
    this.board.add({ lane, story: story.id, attempt, log });
    const view = this.terminal.openLane(lane, story.id, phases);
    const origin = stage.name === "ready" ? "" : ", built already";
    view.print(`${oneLine(story.title)} (attempt ${attempt} of ${mostAttempts}, lane ${lane}${origin})`, "bold");
    return {
      terminal: view,
      log: at(this.context, log),
      phases,
      wait: () => current,
      setPhase: (phase, wait) => {
        current = phase === "waiting to check" ? { limit: "checkJobs", reason: "" } : wait;
        phases.enter(phase);
        if (wait) view.showWait(wait.reason);
        this.board.change(story.id, { phase, waitReason: wait?.reason, phases: [...phases.ended] });
      },
      close: () => {
        view.close();
        this.board.remove(story.id);
      },
    };
  }

  announce({ stage, past }: StoryState, { state, effects }: Transition): void {
    const { id, title } = state.story;
    for (const effect of effects) {
      if (effect.kind === "finish") this.announceIteration(effect.entry, state);
      else if (effect.kind === "park" && !effects.some(({ kind }) => kind === "finish"))
        this.terminal.print(describeParking(id, effect.ref), "yellow");
    }
    if (stage.name === "reopening" && state.stage.name === "ready")
      this.terminal.print(`${id} is open again: ${past.feedback?.replace(/ The output ended:.*/s, "")}`, "red");
    if (stage.name === "blocking" && state.stage.name === "blocked") {
      const reason = [past.notes, stage.note].filter(Boolean).join(" ");
      if (stage.hadPassed) this.terminal.print(`${id} is blocked. ${reason}`, "red");
      const message = `${id} is blocked: ${withoutFullStop(title)}. ${reason}`;
      this.notify({ event: "blocked", message, story: id, title, reason, parked: stage.parked });
    }
  }

  announceSetback({ agent, fault, hasResetTime, consequence }: Setback): void {
    if (consequence.kind === "stand-in")
      this.terminal.print(`${agent.name} cannot work for now, so ${consequence.agent.name} stands in.`, "yellow");
    if (consequence.kind !== "wait") return;

    const { seconds, waitedSeconds } = consequence;
    const wait = `Waiting ${duration(seconds)} ${hasResetTime ? "for the limit to reset" : "before trying again"}.`;
    this.terminal.print(wait, "yellow");
    const hasBecomeLong = waitedSeconds >= LONG_WAIT_SECONDS && waitedSeconds - seconds < LONG_WAIT_SECONDS;
    if (!hasBecomeLong) return;
    const until = timestamp(Date.now() + seconds * 1000);
    this.notify({
      event: "wait",
      message: `${agent.name} cannot work. ${wait}`,
      reason: waitReason(fault),
      seconds,
      until,
    });
  }

  announceRedTip({ message, seconds, isNew }: RedTip): void {
    const text = `${message} No story starts or is charged until they pass, and the run looks again in ${duration(seconds)}.`;
    this.terminal.print(text, "yellow");
    const until = timestamp(Date.now() + seconds * 1000);
    if (isNew) this.notify({ event: "wait", message: text, reason: "red-tip", seconds, until });
  }

  show(waits: ReadonlyMap<string, Wait>, queue: string[]): void {
    this.board.setWaits(waits);
    this.board.setQueue(queue);
    this.terminal.showQueue(queue);
  }

  private announceIteration(entry: IterationEntry, { past }: StoryState): void {
    const { story: id, title, outcome, reason = "", flags = [], seconds = 0 } = entry;
    const [headline = "", ...details] = reason.split("\n");
    const isGood = outcome === "passed" || outcome === "proven";
    const what = isGood ? `${oneLine(title)} (${entry.proof?.join(", ") || "no checks"})` : headline;
    const lines = [
      `${outcome}${what && `: ${what}`} (${duration(seconds)}${entry.free ? ", not counted as an attempt" : ""})`,
      ...details,
      ...(outcome === "blocked" ? (past.notes ?? "").split("\n").map((line) => line && `  ${line}`) : []),
      entry.free && past.after && outcome !== "conflict" && `  It is tried again after ${listOf(past.after)}.`,
      ...flags.map((flag) => `  flagged, ${flag.kind}: ${describeFinding(flag)}`),
      outcome === "proven" && `  Its commit is at ${provenRef(id)}`,
      entry.blocked && "is blocked.",
      entry.parked && `  ${NOTES.parked(entry.parked)}`,
    ];
    let colour: Colour = "yellow";
    if (isGood && !flags.length) colour = "green";
    if (!isGood && isAttempt(entry)) colour = "red";
    this.terminal.print(lines.flatMap((line) => (line ? `${id} ${line}` : [])).join("\n"), colour);

    if (!flags.length) return;
    const message = `${id} passed with flags: ${withoutFullStop(title)}. ${flags.map(describeFinding).join("; ")}.`;
    this.notify({ event: "flagged", message, story: id, title, flags });
  }
}
