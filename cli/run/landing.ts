// The last step of an attempt, one story at a time: merge with the tip, check that commit, and move the branch to it.
import { Ending } from "#core/ending.ts";
import { git } from "#core/git.ts";
import { findStory } from "#core/prd.ts";
import { duration, secondsSince } from "#core/text.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { isSettled } from "./backlog.ts";
import type { Move } from "./branch.ts";
import { authorshipFor, checkCandidate, isResult, mergeWithTip } from "./candidate.ts";
import type { LaneUser } from "./lanes/index.ts";
import { COMMANDS, INTERRUPTED, keepWaiting, type Result, type Run, settingsNow, type Task } from "./run.ts";
import { type Assessment, asksTheSame, type Candidate, provenRef } from "./stories.ts";
import type { Work } from "./work.ts";

/** Says so if the backlog no longer asks for the story as it was when the attempt began. */
export function overtaken({ backlog }: Run, { story }: Task): Result | undefined {
  const now = findStory(backlog.prd, story.id);
  if (!now) return { outcome: "interrupted", reason: "it was removed from the backlog" };
  if (isSettled(now)) return { outcome: "interrupted", reason: `it is now ${now.status} in the backlog` };
  return asksTheSame(story, now) ? undefined : { outcome: "interrupted", reason: "it was changed while in hand" };
}

/** Tries a move until the tip holds still and nothing of the user's is in its way. Gives nothing if the run ends first. */
export async function persist<Other extends object>(
  run: Run,
  user: LaneUser & Partial<Pick<Task, "setPhase">>,
  tryMove: () => Promise<Move | Other>,
): Promise<{ kind: "moved" } | Other | undefined> {
  const began = Date.now();
  for (;;) {
    const move = await tryMove();
    const { kind, by } = move as { kind?: Move["kind"]; by?: string };
    if (kind !== "stale" && kind !== "held") return move as { kind: "moved" } | Other;
    if (kind === "stale") {
      run.backlog.refresh();
      continue;
    }

    const { maxWaitSeconds } = settingsNow(run);
    user.setPhase?.("waiting");
    user.terminal.warn(`Before ${run.branch} can move, the run waits for ${by}.`);
    if (secondsSince(began) >= maxWaitSeconds) {
      run.ending ??= new Ending(
        "wait-limit",
        `The run waited ${duration(maxWaitSeconds)} for ${by}.`,
        `Carry on with: ${COMMANDS.run}`,
      );
    }
    if (!(await keepWaiting(run, user))) return undefined;
  }
}

/** Commits a change to prd.json on the branch. False if the run ended first. */
export async function changeBacklog(
  run: Run,
  user: LaneUser,
  subject: string,
  change: (prd: Prd) => Prd,
): Promise<boolean> {
  const tryMove = (): Move => {
    run.backlog.refresh();
    return run.results.commitBacklog(run.backlog.tip, change(run.backlog.prd), subject);
  };
  return (await persist(run, user, () => run.inTurn(tryMove))) !== undefined;
}

/** The commit that was checked last serves again, unless the tip or the trailers have changed. */
async function candidateOnTip(run: Run, task: Task): Promise<Candidate | Result> {
  const state = run.stories.get(task.story);
  const [work, assessment] = [state.work as Work, state.assessment as Assessment];
  const stamp = { story: task.story.id, ...assessment };
  const { candidate } = state;
  if (candidate?.tip === run.backlog.tip && candidate.message === authorshipFor(run, work, stamp).message)
    return candidate;
  return run.lanes.use("check", task, async (lane) => {
    const merged = mergeWithTip(run, lane, work);
    return isResult(merged) ? merged : checkCandidate(run, task, lane, merged, stamp);
  });
}

async function tryToLand(run: Run, task: Task): Promise<Move | Result> {
  if (task.interruption.aborted) return overtaken(run, task) ?? INTERRUPTED;
  const pulled = await run.remote?.pull(task);
  if (pulled && pulled.kind !== "moved") return pulled;
  const candidate = overtaken(run, task) ?? (await candidateOnTip(run, task));
  if (isResult(candidate)) return candidate;
  const { tip, commit, checks } = candidate;
  Object.assign(task.event, { base: tip, commit, checks });

  // The user may have edited the backlog while the checks ran.
  run.backlog.refresh();
  if (run.backlog.tip !== tip) return { kind: "stale" };
  if (!run.flags.land) {
    git(run, ["update-ref", provenRef(task.story.id), commit]);
    return { outcome: "proven", reason: "" };
  }
  if (!run.remote) return run.results.advance(tip, commit);
  return (await run.remote.push(task, commit)) ? { outcome: "passed", reason: "" } : { kind: "stale" };
}

export async function land(run: Run, task: Task): Promise<Result> {
  task.setPhase("landing");
  const last = await persist<Result>(run, task, () => run.inTurn(() => tryToLand(run, task)));
  if (!last) return INTERRUPTED;
  if (!isResult(last)) return { outcome: "passed", reason: "" };
  // With --push a story has landed once the remote has it. The local branch follows.
  if (last.outcome === "passed") await catchUp(run, task);
  return last;
}

/** Takes in what other machines have pushed. */
export async function catchUp(run: Run, user: LaneUser): Promise<boolean> {
  const { remote } = run;
  return !remote || (await persist(run, user, () => run.inTurn(() => remote.pull(user)))) !== undefined;
}

/** Pushes what the branch has that the remote lacks, such as a blocked story's status, and these refs. */
export async function publish(run: Run, user: LaneUser, refs: string[] = []): Promise<void> {
  if (!run.remote) return;
  await run.remote.pushRefs(user, refs);
  while ((await catchUp(run, user)) && !(await run.remote.push(user, run.backlog.tip)));
}
