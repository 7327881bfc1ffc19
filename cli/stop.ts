import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { taskkill } from "../helpers/core/cleanup.ts";
import { STOP } from "../helpers/core/paths.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { findScaffold } from "../helpers/history/locate.ts";
import { inspectLock, orphansOf, startTimeOf } from "../helpers/history/lock.ts";
import type { RunLock } from "../helpers/history/types.ts";
import { safeText } from "../helpers/terminal/text.ts";
import { listOf } from "../helpers/text/wording.ts";

// A driver gives its agent five seconds to end, and then has files to put back.
const PATIENCE_SECONDS = 30;

export function addStop(program: Command): void {
  program
    .command("stop")
    .summary("Stop the loop after this iteration, or now")
    .description("Asks the loop to stop once the running iterations have been judged.")
    .option(
      "--now",
      "End the agent and the loop at once. The work stays in place and the attempt is not counted, so running the loop again carries on.",
    )
    .action(async ({ now = false }: { now?: boolean }) => {
      process.stdout.write(`${safeText(await stop(await findScaffold(), now))}\n`);
    });
}

async function stop(root: string, now: boolean): Promise<string> {
  const found = inspectLock(root);
  if (found.state === "none") return "No loop is running.";
  if (found.state === "dead") return afterCrash(found.lock);
  if (found.state === "alive") {
    if (now) return endDriver(found.lock);
    requestStop(root);
    const running = (found.lock.lanes ?? []).map(({ story }) => story);
    const when = running.length ? `after the running attempts, at ${listOf(running)}` : "after this iteration";
    return `The loop (pid ${found.lock.pid}) will stop ${when}.\nTo end it at once: plop-ralph stop --now`;
  }

  const doubt = "lock" in found ? `belongs to another host, ${found.lock.host}` : "cannot be read";
  if (now) {
    throw new UserError(
      `.ralph/.lock ${doubt}, so no process here is known to be the driver.\n` +
        "Stop it where it runs, or ask it to stop with: plop-ralph stop",
    );
  }
  requestStop(root);
  return `.ralph/.lock ${doubt}. If a loop is running, it will stop after this iteration.`;
}

function afterCrash(lock: RunLock): string {
  const orphans = orphansOf(lock);
  if (!orphans.length) return "No loop is running. The last one died, and running the loop again recovers its work.";
  const [agents, them] = orphans.length === 1 ? ["agent still runs", "it"] : ["agents still run", "them"];
  const command =
    process.platform === "win32"
      ? `taskkill /T /F ${orphans.map((pid) => `/PID ${pid}`).join(" ")}`
      : `kill -- ${orphans.map((pid) => `-${pid}`).join(" ")}`;
  throw new UserError(
    `The loop is dead, but its ${agents} (pid ${orphans.join(", ")}).\n` +
      `Running the loop again ends ${them} and carries on. To end ${them} yourself: ${command}`,
  );
}

function requestStop(root: string): void {
  try {
    writeFileSync(join(root, STOP), "", { flag: "wx" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EEXIST") throw new UserError(`${STOP} cannot be written (${code}). Try: plop-ralph stop --now`);
  }
}

async function endDriver({ pid, started }: RunLock): Promise<string> {
  signal(pid);
  const deadline = Date.now() + PATIENCE_SECONDS * 1000;
  while (startTimeOf(pid) === started) {
    if (Date.now() > deadline) {
      throw new UserError(
        `The driver (pid ${pid}) has not ended after ${PATIENCE_SECONDS} seconds.\n` +
          `Force it with: kill -KILL ${pid}. Running the loop again then recovers its work.`,
      );
    }
    await sleep(50);
  }
  return `The loop (pid ${pid}) has ended. Its work is kept, and running the loop again carries on.`;
}

function signal(pid: number): void {
  // Windows has no signal that a driver could catch, so there the agent has to be ended with it.
  if (process.platform === "win32") return void taskkill(pid);
  try {
    process.kill(pid, "SIGTERM");
    // A driver that was suspended with Ctrl-Z cannot act on the first signal.
    process.kill(pid, "SIGCONT");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ESRCH") throw new UserError(`The driver (pid ${pid}) is another user's. Stop it as that user.`);
  }
}
