// When the finished feature has to be accepted, and what the run then does. This is pure.

import type { Prd, Story } from "../backlog/types.ts";
import { Ending } from "../core/ending.ts";
import { indented, oneLine } from "../core/text.ts";
import { MOST_ROUNDS, unmetIn, withAcceptance } from "../plan/acceptance.ts";
import { countOf, listOf } from "../text/wording.ts";
import { COMMANDS } from "./endings.ts";
import type { AcceptResult, BranchSnapshot } from "./ports.ts";
import type { RunFlags } from "./settings.ts";
import { runSettings } from "./settings.ts";

function wantsAcceptance(prd: Prd, flags: RunFlags): boolean {
  if (prd.userStories.some(({ status }) => status !== "passed")) return false;
  const isOn = prd.loop?.accept !== false && runSettings(prd, flags).review !== "never";
  return flags.acceptOnly === true || (isOn && Boolean(prd.feature?.requirements?.length));
}

export class FeatureGate {
  isRunning = false;
  private flags: RunFlags;
  /** The last result, and the tip for which it holds. */
  private last?: { tip: string; result: AcceptResult; isRecorded: boolean; added: Story[] };

  constructor(flags: RunFlags) {
    this.flags = flags;
  }

  isDue({ tip, controls }: BranchSnapshot): boolean {
    return !this.isRunning && this.last?.tip !== tip && wantsAcceptance(controls.prd, this.flags);
  }

  noteResult(tip: string, result: AcceptResult | undefined): void {
    this.isRunning = false;
    this.last = result && { tip, result, isRecorded: result.kind !== "new", added: [] };
  }

  /** The commit that the last result still needs. It names the code that was seen, so a later commit does it no harm. */
  unrecorded(prd: Prd): { subject: string; prd: Prd; added: Story[] } | undefined {
    if (!this.last || this.last.isRecorded || !("acceptance" in this.last.result)) return undefined;
    const change = withAcceptance(prd, this.last.result.acceptance);
    const added = change.added.length
      ? `, and add ${listOf(
          change.added.map(({ id }) => id),
          "and",
          3,
        )}`
      : "";
    return { ...change, subject: `record the acceptance${added}` };
  }

  noteRecorded(before: string, tip: string, added: Story[]): void {
    if (this.last)
      this.last = { ...this.last, tip: this.last.tip === before ? tip : this.last.tip, isRecorded: true, added };
  }

  /** `plop-ralph accept` builds nothing. */
  get endingAfterGaps(): Ending | undefined {
    const ids = this.last?.added.map(({ id }) => id) ?? [];
    if (!this.flags.acceptOnly || !ids.length) return undefined;
    return new Ending("unaccepted", `What is unmet is now ${listOf(ids)}.`, `Build that with: ${COMMANDS.run}`, 2);
  }

  /** In the place of the ending that says that every story has passed. */
  ending(complete: Ending, { tip, controls }: BranchSnapshot): Ending {
    if (complete.reason !== "complete" || !wantsAcceptance(controls.prd, this.flags)) return complete;
    const result: AcceptResult = this.last?.tip === tip ? this.last.result : { kind: "stopped", reason: "" };
    const lead = "Every story has passed, but";
    if (result.kind === "stopped")
      return new Ending(
        "unaccepted",
        `${lead} the feature has not been tried${result.reason && `: ${result.reason}`}.`,
        `Carry on with: ${COMMANDS.run}`,
      );
    if (result.kind === "unusable") {
      const message = `${lead} the agent that tried the feature twice left no usable form: ${result.problem}.`;
      return new Ending("unaccepted", message, `Its output is in ${result.log}\nTry again with: plop-ralph accept`, 2);
    }

    const { requirements } = result.acceptance;
    const listed = (met: boolean | null): string =>
      indented(
        requirements.filter((one) => one.met === met).map(({ text, evidence }) => oneLine(`${text}: ${evidence}`)),
      );
    const unmet = unmetIn(result.acceptance).length;
    if (unmet) {
      const message = `${lead} ${countOf(unmet, "requirement is", "requirements are")} still unmet:\n${listed(false)}`;
      const next = `A gap becomes a story only ${MOST_ROUNDS} times. Fix it, add a story with plop-ralph amend, or change the requirement in prd.json.`;
      return new Ending("unaccepted", message, next, 2);
    }
    const met = requirements.filter((one) => one.met).length;
    const untried =
      met < requirements.length ? ` These could not be tried, and are yours to check:\n${listed(null)}` : "";
    const message = `${complete.message} An agent used the product, and saw ${met} of ${countOf(requirements.length, "requirement")} met.${untried}`;
    return new Ending("complete", message, complete.next, 0);
  }
}
