import { UserError } from "../core/user-error.ts";
import { entryAt } from "../files/read.ts";
import { branchOfRun, inspectLock, type LockState, orphansOf } from "../history/lock.ts";

const META_RALPH_LOCK =
  "A ralph driver appears to be running: .ralph/.lock is a folder, as meta-ralph's driver makes it.\nStop it, or `rm -r .ralph/.lock` if it is stale.";

/** `plop-ralph run` takes in changes to the loop's files as it goes, and has no agent in the checkout. */
export function refuseIfDriverLocked(root: string): void {
  const lock = inspectLock(root);
  const message = !branchOfRun(lock) && lockMessage(root);
  if (!message) return;
  const otherWay = "\nTo change the backlog while a loop runs, start that loop with: plop-ralph run";
  throw new UserError(lock.state === "dead" ? message : message + otherWay);
}

/** No generator replaces a scaffold under a lock, not even a dead one: only the loop knows how to close what it left. */
export function refuseIfLocked(root: string): void {
  const message = lockMessage(root);
  if (message) throw new UserError(message);
}

function lockMessage(root: string): string | undefined {
  return entryAt(root, ".ralph/.lock")?.isDirectory() ? META_RALPH_LOCK : explain(inspectLock(root));
}

function explain(lock: LockState): string | undefined {
  if (branchOfRun(lock)) {
    return lock.state === "dead"
      ? "The last plop-ralph run died, and left .ralph/.lock.\nRun it again, which recovers what it left, or put that aside with: plop-ralph clean"
      : "plop-ralph run is running here.\nStop it with plop-ralph stop, and run this again when it has ended. To add stories meanwhile: plop-ralph amend";
  }
  switch (lock.state) {
    case "none":
      return undefined;
    case "alive":
      return `A ralph driver is running: the owner of .ralph/.lock (pid ${lock.lock.pid}) is still alive.\nStop it with Ctrl-C or \`touch .ralph/.stop\`, and run this again when it has ended.`;
    case "dead": {
      const dead = `The owner of .ralph/.lock (pid ${lock.lock.pid}) is no longer running`;
      const [orphan] = orphansOf(lock.lock);
      return orphan
        ? `${dead}, but its agent (pid ${orphan}) still is.\nRun the driver again, which ends the agent and recovers what it left.`
        : `${dead}.\nRun the driver again, which recovers what it left, or \`rm .ralph/.lock\`.`;
    }
    case "other-host":
      return `A ralph driver appears to be running on ${lock.lock.host} (pid ${lock.lock.pid}), and whether it is alive cannot be told from here.\nStop it there, or \`rm .ralph/.lock\` if it is stale.`;
    case "unreadable":
      return "A ralph driver appears to be running, but .ralph/.lock names no owner.\nStop it, or `rm .ralph/.lock` if it is stale.";
  }
}
