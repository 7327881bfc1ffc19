// What `sync` and `remove --revert` ask for. It goes to the head of the queue, and becomes a story only if it needs an agent.

import type { NamedChange } from "../../backlog/merge-or-revert.ts";
import { withStoryFor } from "../../backlog/merge-or-revert.ts";
import { indentedText } from "../../core/text.ts";
import { describeFailure } from "../../core/verdict.ts";
import { nameFiles } from "../../core/work.ts";
import type { Move } from "../../git/branch.ts";
import type { Branch, TriedChange } from "../ports.ts";
import type { Answer } from "../requests.ts";

export interface ChangeRequest {
  kind: "change";
  change: NamedChange;
}

/** Which change is being tried on which tip, and what came of it. The queue stands still meanwhile, so that the tip does. */
export class ChangeSlot {
  private current?: { key: string; result?: TriedChange };

  get isBusy(): boolean {
    return this.current !== undefined && !this.current.result;
  }

  /** Nothing until there is a result. `start` is called if this change is still to be tried, and no other is under way. */
  resultFor(change: NamedChange, tip: string, start: () => void): TriedChange | undefined {
    if (this.isBusy) return undefined;
    const key = JSON.stringify([change, tip]);
    const known = this.current?.key === key ? this.current.result : undefined;
    this.current = known ? undefined : { key };
    if (!known) start();
    return known;
  }

  noteResult(result: TriedChange | undefined): void {
    this.current = this.current && result && { ...this.current, result };
  }
}

function answerFor(move: Move, done: Answer): Answer | undefined {
  if (move.kind === "moved") return done;
  return move.kind === "held" ? { kind: "held", by: move.by } : undefined;
}

/** Lands the commit, or adds the story. Gives nothing if the tip has moved, and the change must be tried again. */
export async function settleChange(
  branch: Branch,
  change: NamedChange,
  tried: TriedChange,
): Promise<Answer | undefined> {
  const { prd } = branch.snapshot.controls;
  if (tried.kind === "needless") return { kind: "done" };
  if (tried.kind === "refused") return tried;
  if (tried.kind === "green") {
    const landing = await branch.land(tried.candidate, () => ({ subject: "", prd }));
    if (landing.kind === "refused")
      return { kind: "refused", message: `Nothing was changed: ${landing.failure.reason}.` };
    return answerFor(landing, { kind: "done", landed: tried.candidate.commit });
  }

  const trouble =
    tried.kind === "conflict"
      ? `That conflicts in ${nameFiles(tried.files)}.`
      : `Git does that with no conflict, but then ${describeFailure(tried.check)}.`;
  const output = tried.kind === "red" && tried.check.tail ? `\n\n${indentedText(tried.check.tail)}` : "";
  const ownChecks = tried.kind === "red" && tried.isStorysOwn ? [tried.check.command] : [];
  const added = withStoryFor(prd, change, trouble + output, ownChecks);
  const move = await branch.commitBacklog(
    `add ${added.id}, to ${change.merges ? "merge" : "revert"} ${change.name}`,
    added.prd,
  );
  return answerFor(move, { kind: "done", added: { id: added.id, trouble } });
}
