// What is known of the checks at the branch's tip: before any agent starts, and before the run says that all have passed.

import type { Story } from "../../backlog/types.ts";
import { failedCheck, stillCannotStart } from "../../core/checks.ts";
import type { Ending } from "../../core/ending.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { redCheckEnding } from "../endings.ts";
import type { BrokeEvent } from "../events.ts";
import type { IterationEntry } from "../iteration.ts";
import type { TipCheck, TipResult } from "../ports.ts";
import type { Candidate } from "../proven.ts";

export class TipHealth {
  /** A check that fails at the tip. While there is one, stories go one at a time. */
  redCheck?: CheckResult;
  isBeingChecked = false;
  private hasBaseline = false;
  /** The commands that have passed on one commit. */
  private green = { commit: "", commands: [] as string[] };
  private breakages = new Map<string, number>();

  /** What has to be run at the tip before stories can start. */
  baselineDue(): TipCheck | undefined {
    return this.hasBaseline ? undefined : { name: "baseline" };
  }

  /** A later story can break an earlier one's own checks. */
  storyChecksDue(tip: string, stories: Story[]): TipCheck | undefined {
    const passed = this.green.commit === tip ? this.green.commands : [];
    const isDue = stories.some(({ checks = [] }) => checks.some((command) => !passed.includes(command)));
    return isDue ? { name: "stories", stories, passed } : undefined;
  }

  /** Gives the event for a story whose own check fails. */
  noteResult(check: TipCheck, commit: string, { failed, story }: TipResult): BrokeEvent | undefined {
    if (check.name === "baseline") {
      this.hasBaseline = true;
      this.redCheck = failed;
    } else if (failed && story) {
      const passes = (this.breakages.get(story.id) ?? 0) + 1;
      this.breakages.set(story.id, passes);
      return { kind: "broke", check: failed, passes };
    } else this.green = { commit, commands: check.stories.flatMap(({ checks = [] }) => checks) };
    return undefined;
  }

  noteLanding({ commit, checks }: Candidate): void {
    this.redCheck = undefined;
    this.green = { commit, commands: checks.map(({ command }) => command) };
  }

  /** The ending, if the iteration failed a check that the next story would fail too. */
  hopelessEnding({ checks, blocked }: IterationEntry): Ending | undefined {
    const failed = failedCheck(checks);
    if (!failed) return undefined;
    if (stillCannotStart(this.redCheck, failed))
      return redCheckEnding(failed, "A check could not start before the story, and still cannot");
    if (!blocked || failed.command !== this.redCheck?.command) return undefined;
    return redCheckEnding(failed, "A story was blocked by checks that fail without it, and the next would be too", 2);
  }
}
