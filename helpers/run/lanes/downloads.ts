// A set-up that cannot download is tried again. That is never a story's fault.

import { runQuietly } from "../../core/checks.ts";
import { waitUntil } from "../../core/clock.ts";
import { backoffSeconds } from "../../core/decide.ts";
import { throughShell } from "../../core/programs.ts";
import { duration, indented, secondsSince } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import type { Lane } from "./index.ts";

/** As npm, pnpm, Yarn, pip, uv, Poetry, Go, Cargo, Maven, curl and git say it. */
const NETWORK_FAULT = new RegExp(
  [
    "\\b(ECONNRESET|ECONNREFUSED|ETIMEDOUT|ESOCKETTIMEDOUT|EAI_AGAIN|ENOTFOUND|ENETUNREACH|EHOSTUNREACH)\\b",
    "\\b(E|ERR_PNPM_FETCH_)(429|5\\d\\d)\\b|ERR_PNPM_META_FETCH_FAIL|ERR_SOCKET_TIMEOUT|socket hang up",
    "\\b(429 Too Many Requests|50[234] (Bad Gateway|Service (Temporarily )?Unavailable|Gateway Time-?out))",
    "could(n.t| not) (resolve (host|proxy)|connect to)|failed to connect|(temporary failure in )name resolution|dns error",
    "connection (reset|refused|timed out|aborted)|network is unreachable|read timed out|i/o timeout|handshake timeout",
    "all attempts to connect|max retries exceeded|spurious network error|trouble with your network|error sending request",
  ].join("|"),
  "i",
);

export function isFailedDownload({ exitCode, tail = "" }: CheckResult): boolean {
  return exitCode !== 0 && NETWORK_FAULT.test(tail);
}

/** Gives the command's last result. It refuses if the network stays out of reach. */
export async function runWithDownloads(lane: Lane, command: string): Promise<CheckResult> {
  const { timeoutSeconds, retrySeconds, maxWaitSeconds } = lane.settings;
  const began = Date.now();
  for (let waits = 0; ; waits++) {
    const result = await runQuietly(lane, command, throughShell(command), timeoutSeconds, lane.log);
    if (!isFailedDownload(result) || lane.interruption.aborted) return result;

    const seconds = Math.min(backoffSeconds(retrySeconds, waits), maxWaitSeconds - secondsSince(began));
    const mustStop = (): boolean => lane.interruption.aborted || !lane.mayWait?.();
    if (seconds > 0 && !mustStop()) {
      lane.terminal.warn(`\`${command}\` could not download. It is tried again in ${duration(seconds)}.`);
      if (!(await waitUntil(seconds, mustStop))) continue;
    }
    if (lane.interruption.aborted) return result;
    refuse(
      `\`${command}\` could not download:\n${indented((result.tail ?? "").split("\n").slice(-10))}`,
      `Check the network and the address that it names, then run this again. The whole output is in ${lane.log}`,
    );
  }
}
