// Following the logs of the running iterations, or else of the last one.
import { join } from "node:path";
import { runningIterations } from "../../../helpers/history/loop.ts";
import type { LoopState } from "../../../helpers/history/summary.ts";
import { KEPT_LINES, LogTail } from "./log-tail.ts";

/** Whose output it is, and its last lines. */
export interface Output {
  label: string;
  lines: string[];
}

interface Followed {
  tail: LogTail;
  lines: string[];
  /** Put before each fresh line, where several lanes write at once. */
  prefix: string;
}

/** Each call gives what to show, and the lines that are new since the last. */
export function outputFollower(root: string): (state: LoopState) => { outputs: Output[]; fresh: string[] } {
  const followed = new Map<string, Followed>();
  const readOn = (log: Followed): string[] => {
    const fresh = log.tail.read();
    log.lines = [...log.lines, ...fresh].slice(-KEPT_LINES);
    return fresh.map((line) => log.prefix + line);
  };

  return ({ summary, history }) => {
    const running = runningIterations(summary.loop);
    const shown = running.length || !history.last ? running : [history.last];
    const fresh: string[] = [];
    for (const [name, log] of followed) {
      if (shown.some((iteration) => iteration.log === name)) continue;
      fresh.push(...readOn(log));
      followed.delete(name);
    }
    const outputs = shown.map((iteration): Output => {
      const { story, attempt, lane } = iteration;
      const log = followed.get(iteration.log) ?? {
        tail: new LogTail(join(root, iteration.log)),
        lines: [],
        prefix: lane ? `${story} ` : "",
      };
      followed.set(iteration.log, log);
      fresh.push(...readOn(log));
      const label = `${story}, attempt ${attempt}${"outcome" in iteration ? `: ${iteration.outcome}` : ""}`;
      return { label, lines: log.tail.unfinished ? [...log.lines, log.tail.unfinished] : log.lines };
    });
    return { outputs, fresh };
  };
}
