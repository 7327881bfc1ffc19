// Getting a merge or a revert done: by the live run if there is one, and otherwise here, under the lock.

import type { NamedChange } from "../../backlog/merge-or-revert.ts";
import type { Repo } from "../../core/context.ts";
import { StandardStreams } from "../../core/terminal.ts";
import { UserError } from "../../core/user-error.ts";
import type { CommandContext } from "../backlog-file.ts";
import { refuseToWait } from "../backlog-file.ts";
import { findControls } from "../controls.ts";
import { askRun, isRunLive } from "../mailbox.ts";
import { settleChange } from "../queue/direct-change.ts";
import type { Answer } from "../requests.ts";
import type { RunFlags } from "../settings.ts";
import { stepsIn } from "../steps/index.ts";
import { withParts } from "./parts.ts";
import type { Done } from "./send.ts";

const MOST_TRIES = 5;

async function changeHere(repo: Repo, change: NamedChange, flags: RunFlags): Promise<Answer | undefined> {
  const view = new StandardStreams();
  const controls = await findControls({ ...repo, terminal: view });
  return withParts(repo, { controls, flags, view }, async (context, { branch, steps }) => {
    const { heldBy } = await branch.follow(() => false);
    if (heldBy) return { kind: "held", by: heldBy };
    const job = { ...branch.snapshot, mayWait: () => !context.interruption.aborted };
    const answer = await settleChange(branch, change, await stepsIn(steps).tryChange(change, job));
    if (answer?.kind === "done") await branch.publish();
    return answer;
  });
}

/** `flags` hold only if no run is live. */
export async function sendChange(
  { repo, terminal }: CommandContext,
  change: NamedChange,
  flags: RunFlags,
): Promise<Done> {
  const sayWaiting = (): void => terminal.print("The run is checking that, ahead of its stories.");
  for (let tries = 1; tries <= MOST_TRIES; tries++) {
    const answer = isRunLive(repo)
      ? await askRun(repo, { kind: "change", change }, sayWaiting)
      : await changeHere(repo, change, flags);
    if (answer?.kind === "done") return answer;
    if (answer?.kind === "refused") throw new UserError(answer.message);
    if (answer) refuseToWait(answer);
  }
  throw new UserError("Nothing was changed, since the branch kept moving. Run this again.");
}
