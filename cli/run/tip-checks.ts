// The checks at the branch's tip: before any agent is paid for, and before the run says that every story has passed.
import { formatFeedback } from "#core/brief.ts";
import { failedCheck, runChecks } from "#core/checks.ts";
import { at } from "#core/context.ts";
import { checkEnding, type Ending } from "#core/ending.ts";
import { RUNS } from "#core/paths.ts";
import { findStory, withNote, withStory } from "#core/prd.ts";
import { type CheckResult, describeFailure } from "#core/verdict.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { FRESH_WORKTREE } from "./endings.ts";
import { changeBacklog } from "./landing.ts";
import type { Lane, LaneUser } from "./lanes/index.ts";
import { checkOut, refuseFailedSetup, setUp } from "./lanes/setup.ts";
import { COMMANDS, checksFor, type Run, settingsNow } from "./run.ts";

/** For what the run does outside any attempt. */
export function runItself(
  { terminal, interruption, root, runId }: Pick<Run, "terminal" | "interruption" | "root" | "runId">,
  name: string,
): LaneUser {
  return { terminal, interruption, log: at({ root }, `${RUNS}/${runId}-${name}.log`) };
}

async function prepareTip(run: Run, lane: Lane): Promise<void> {
  checkOut(lane, run.backlog.tip);
  const failed = await setUp(lane);
  if (failed && !run.interruption.aborted) refuseFailedSetup(failed, lane.log);
}

export async function checkBaseline(run: Run): Promise<Ending | undefined> {
  const { checks } = run.backlog.controls;
  if (!checks.length) run.terminal.warn("The prompt lists no checks, so a pass proves only that work was committed.");
  else run.terminal.say("Running the checks in a fresh worktree, before any story.");
  run.redCheck = await run.lanes.use("check", runItself(run, "baseline"), async (lane) => {
    await prepareTip(run, lane);
    return failedCheck(await runChecks(lane, checks, settingsNow(run).timeoutSeconds, lane.log));
  });
  if (run.redCheck?.timedOut) return checkEnding(run.redCheck, "No story could pass", COMMANDS);
  if (run.redCheck)
    run.terminal.warn(
      `The checks already fail there. The agent will be told, and stories go one at a time until they pass. ${FRESH_WORKTREE}`,
    );
  return undefined;
}

/** A later story can break an earlier one's own checks. Such a story is opened again. Tells whether one was. */
export async function reopenBrokenStory(run: Run, stories: Story[], justProven: string[]): Promise<boolean> {
  const proven = new Set(justProven);
  const user = runItself(run, "final");
  if (stories.every(({ checks = [] }) => checks.every((command) => proven.has(command)))) return false;
  run.terminal.say("Running each story's own checks at the tip.");
  const broken = await run.lanes.use("check", user, async (lane) => {
    await prepareTip(run, lane);
    for (const story of stories) {
      const commands = (story.checks ?? []).filter((command) => !proven.has(command));
      const failed = failedCheck(await runChecks(lane, commands, checksFor(run, story).timeoutSeconds, lane.log));
      if (failed) return { story, failed };
      for (const command of commands) proven.add(command);
    }
    return undefined;
  });
  if (!broken) return false;

  await reopenOrBlock(run, user, broken.story, broken.failed);
  return true;
}

/** Two stories whose checks contradict each other would otherwise undo each other's work all night. */
async function reopenOrBlock(run: Run, user: LaneUser, story: Story, failed: CheckResult): Promise<void> {
  const { id } = story;
  const failure = describeFailure(failed);
  const passes = (run.reopenings.get(id) ?? 0) + 1;
  run.reopenings.set(id, passes);
  const change = (subject: string, revise: (now: Story) => Story): Promise<boolean> =>
    changeBacklog(run, user, subject, (prd) => withStory(prd, revise(findStory(prd, id) ?? story)));

  if (passes >= Math.max(settingsNow(run).stuckThreshold, 2)) {
    const reason = `Blocked after it had passed ${passes} times: after later work ${failure}. Another story may contradict it.`;
    if (!(await change(`record ${id} as blocked`, (now) => ({ ...withNote(now, reason), status: "blocked" })))) return;
    run.terminal.say(`${id} is blocked. ${reason}`, "red");
    const message = `${id} is blocked: ${story.title}. ${reason}`;
    run.notifier.send(run.backlog.prd, { event: "blocked", message, story: id, title: story.title, reason });
  } else if (await change(`open ${id} again`, (now) => ({ ...now, status: "todo" }))) {
    run.terminal.say(`${id} is open again: ${failure}`, "red");
    const feedback = formatFeedback(`it had passed, but after later work ${failure}`, failed.tail);
    run.stories.update(story, { reopened: true, feedback });
  }
}
