// A set-up that cannot download is tried again. A story is at fault only for a host that it brought in.

import { waitUntil } from "../../core/clock.ts";
import { backoffSeconds } from "../../core/decide.ts";
import { duration, indented, secondsSince } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import type { CheckResult } from "../../core/verdict.ts";
import { tryGit } from "../../git/client.ts";
import { mergeBase, resolveCommit } from "../../git/refs.ts";
import type { Checkout } from "./checkout.ts";
import { checkOut } from "./checkout.ts";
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

/** In a URL, or after the words for a failed look-up. */
const HOST = /(?<=:\/\/|@|\b(?:ENOTFOUND|EAI_AGAIN|lookup|host)[:= ]+['"]?)[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}\b/gi;

export function isFailedDownload({ exitCode, tail = "" }: CheckResult): boolean {
  return exitCode !== 0 && NETWORK_FAULT.test(tail);
}

/** One go at a set-up. It gives the command's result if one failed. */
type SetupTry = () => Promise<CheckResult | undefined>;

/** How often a story's set-up is repeated before the story is suspected. */
const REPEATS_BEFORE_BLAME = 2;

function needsRepeat(lane: Lane, result: CheckResult | undefined): result is CheckResult & { tail: string } {
  return result !== undefined && isFailedDownload(result) && !lane.interruption.aborted;
}

function refuseDownload(lane: Lane, { command, tail = "" }: CheckResult): never {
  refuse(
    `\`${command}\` could not download:\n${indented(tail.split("\n").slice(-10))}`,
    `Check the network and the address that it names, then run this again. The whole output is in ${lane.log}`,
  );
}

/** Gives the last result, once it is no failed download or the repeats or the time are used up. */
async function repeat(
  lane: Lane,
  setUp: SetupTry,
  first: CheckResult | undefined,
  mostRepeats: number,
): Promise<CheckResult | undefined> {
  const { retrySeconds, maxWaitSeconds } = lane.settings;
  const mustStop = (): boolean => lane.interruption.aborted || !lane.mayWait?.();
  const began = Date.now();
  for (let waits = 0; ; waits++) {
    const result = waits ? await setUp() : first;
    const seconds = Math.min(backoffSeconds(retrySeconds, waits), maxWaitSeconds - secondsSince(began));
    if (!needsRepeat(lane, result) || waits >= mostRepeats || seconds <= 0) return result;
    if (!mustStop()) {
      lane.terminal.warn(`\`${result.command}\` could not download. It is tried again in ${duration(seconds)}.`);
      if (!(await waitUntil(seconds, mustStop))) continue;
    }
    return lane.interruption.aborted ? result : refuseDownload(lane, result);
  }
}

/** For a set-up that no story is to blame for. It refuses if the network stays out of reach. */
export async function waitForDownloads(
  lane: Lane,
  setUp: SetupTry,
  first?: CheckResult,
): Promise<CheckResult | undefined> {
  const result = await repeat(lane, setUp, first ?? (await setUp()), Infinity);
  return needsRepeat(lane, result) ? refuseDownload(lane, result) : result;
}

/** The commit of the branch on which this one is built. Empty if the branch has this very commit. */
async function withoutStory(lane: Lane, commit: string): Promise<string> {
  const tip = await resolveCommit(lane.home, `refs/heads/${lane.branch}`);
  const base = tip && (await mergeBase(lane, tip, commit));
  return base === commit ? "" : base;
}

/** An outage also fails only with the story if the rest is cached. But then the host is no new one. */
async function namesNewHost(lane: Lane, output: string, base: string, commit: string): Promise<boolean> {
  const isIn = async (revision: string, host: string): Promise<boolean> =>
    (await tryGit(lane, ["grep", "--quiet", "-I", "-F", "-e", host, revision, "--"])).ok;
  for (const host of new Set(output.match(HOST))) {
    if ((await isIn(commit, host)) && !(await isIn(base, host))) return true;
  }
  return false;
}

/**
 * Sets up a checkout that may hold a story. It gives a failed download only if that is the story's doing: its host is
 * new, and it fails both before and after a set-up without the story has worked.
 */
export async function setUpWithDownloads(
  lane: Lane,
  checkout: Checkout,
  setUp: (checkout: Checkout) => Promise<CheckResult | undefined>,
): Promise<CheckResult | undefined> {
  const first = await setUp(checkout);
  if (!needsRepeat(lane, first)) return first;
  const setUpAt = async (commit: string): Promise<CheckResult | undefined> => setUp(await checkOut(lane, commit));
  const base = await withoutStory(lane, checkout.commit);
  const again = (): Promise<CheckResult | undefined> => setUpAt(checkout.commit);
  if (!base || !(await namesNewHost(lane, first.tail, base, checkout.commit)))
    return waitForDownloads(lane, again, first);

  const repeated = await repeat(lane, again, first, REPEATS_BEFORE_BLAME);
  if (!needsRepeat(lane, repeated)) return repeated;
  lane.terminal.print("  Running the set-up without the story.", "dim");
  const failedWithout = await waitForDownloads(lane, () => setUpAt(base));
  return failedWithout ? waitForDownloads(lane, again) : again();
}
