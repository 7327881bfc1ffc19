// Getting a request served: by the live run if there is one, and otherwise here, under the lock.

import type { Prd, Story } from "../../backlog/types.ts";
import { sleep } from "../../core/clock.ts";
import type { Context, Repo } from "../../core/context.ts";
import { findStory } from "../../core/prd.ts";
import { StandardStreams } from "../../core/terminal.ts";
import { UserError } from "../../core/user-error.ts";
import { ensureCommitter } from "../../git/commits.ts";
import { inspectLock } from "../../history/lock.ts";
import type { CommandContext } from "../backlog-file.ts";
import { readBacklogFile, refuseToWait, writeBacklog } from "../backlog-file.ts";
import { Lanes } from "../lanes/index.ts";
import type { Ledger } from "../ledger.ts";
import { askRun, isRunLive } from "../mailbox.ts";
import type { Answer, RequestContext, StoryRequest } from "../requests.ts";
import { serve } from "../requests.ts";
import { runSettings } from "../settings.ts";
import { StoryStore } from "../store.ts";
import { withLock } from "./lock.ts";
import { recover } from "./recovery.ts";

const MOST_TRIES = 20;
const PAUSE_MS = 100;

export type Done = Answer & { kind: "done" };

/** For a command that changes the stories' stages while no run does. What a run that died left is recovered first. */
export function withLedger<Value>(
  repo: Repo,
  prd: Prd,
  act: (context: Context, ledger: Ledger, lanes: Lanes) => Promise<Value>,
  repair?: Story,
): Promise<Value> {
  return withLock(repo, prd.branchName, new StandardStreams(), async (context) => {
    const lanes = new Lanes({ home: context, settings: () => runSettings(prd) });
    try {
      if (StoryStore.allOf(context).some((store) => store.ids().length)) await ensureCommitter(context);
      if (repair) await new StoryStore(context, prd.branchName).repair(repair);
      return await act(context, await recover(context, lanes), lanes);
    } finally {
      await lanes.close();
    }
  });
}

async function serveHere(place: CommandContext, request: StoryRequest): Promise<Answer | undefined> {
  // Our own lock would look like a run's, and so change where the backlog is looked for.
  const lock = inspectLock(place.repo.root);
  const { prd } = await readBacklogFile(place.repo, lock);
  const repair = request.kind === "retry" ? findStory(prd, request.id) : undefined;
  const serveWith = async (_: Context, ledger: Ledger): Promise<Answer | undefined> => {
    let file = await readBacklogFile(place.repo, lock);
    const context: RequestContext = {
      ledger,
      prd: () => file.prd,
      apply: async (story, event) =>
        void (await ledger.apply(story, event, { prd: file.prd, tip: "", now: Date.now() })),
      async changeBacklog(subject, changed) {
        const move = await writeBacklog(place, file, subject, changed);
        file = await readBacklogFile(place.repo, lock);
        return move;
      },
    };
    return serve(context, request);
  };
  return withLedger(place.repo, prd, serveWith, repair);
}

export async function send(place: CommandContext, request: StoryRequest): Promise<Done> {
  const sayWaiting = (): void => place.terminal.print(`Waiting for the run to let go of ${request.id}.`);
  for (let tries = 1; ; tries++) {
    const answer = isRunLive(place.repo)
      ? await askRun(place.repo, request, sayWaiting)
      : await serveHere(place, request);
    if (answer?.kind === "done") return answer;
    if (answer?.kind === "refused") throw new UserError(answer.message);
    if (tries === MOST_TRIES) refuseToWait(answer ?? { kind: "stale" });
    await sleep(PAUSE_MS);
  }
}
