// The checks at the branch's tip: before any agent is paid for, and before the run says that every story has passed.
import { formatFeedback } from "#core/brief.ts";
import { failedCheck, runChecks } from "#core/checks.ts";
import { at } from "#core/context.ts";
import { checkEnding, type Ending } from "#core/ending.ts";
import { RUNS } from "#core/paths.ts";
import { findStory, withStory } from "#core/prd.ts";
import { describeFailure } from "#core/verdict.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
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
      "The checks already fail there. The agent will be told, and stories go one at a time until they pass.",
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

  const { story, failed } = broken;
  const reopen = (prd: Prd): Prd => withStory(prd, { ...(findStory(prd, story.id) ?? story), status: "todo" });
  if (!(await changeBacklog(run, user, `open ${story.id} again`, reopen))) return true;
  run.terminal.say(`${story.id} is open again: ${describeFailure(failed)}`, "red");
  run.stories.update(story, {
    reopened: true,
    feedback: formatFeedback(`it had passed, but after later work ${describeFailure(failed)}`, failed.tail),
  });
  return true;
}
