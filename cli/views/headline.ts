import { duration } from "../../helpers/core/text.ts";
import { type Loop, runningIterations } from "../../helpers/history/loop.ts";
import type { Summary } from "../../helpers/history/summary.ts";
import { countOf } from "../../helpers/text/wording.ts";
import { type Advice, adviceToRun, adviceWhenFinished, TO_ACCEPT_AGAIN, WHEN_STILL_UNMET } from "./advice.ts";
import { clock, dayAndClock, secondsAgo, storyCount } from "./format.ts";

export type Tone = "good" | "busy" | "warn" | "bad" | "quiet";

export interface Headline {
  tone: Tone;
  state: string;
  detail: string;
  /** The requirements that `detail` speaks of. */
  requirements?: string[];
  /** What to do about it, in order. */
  advice: Advice[];
}

const STOP_REQUESTED = " It was asked to stop.";
const WAIT_CAUSES = {
  "rate-limited": "The agent hit a rate limit",
  outage: "The agent cannot reach its provider",
  "agent-error": "The agent failed",
  "red-tip": "The checks fail at the tip",
};

/** Whether a loop is running, and on what, in words. */
export function headlineOf(summary: Summary): Headline {
  switch (summary.loop.state) {
    case "running":
      return { tone: "busy", state: "Running", detail: describeRunning(summary), advice: [] };
    case "waiting":
      return { tone: "warn", state: "Waiting", detail: describeWait(summary.loop), advice: [] };
    case "crashed":
      return crashed(summary);
    case "unknown":
      return locked(summary.loop);
    default:
      return idle(summary);
  }
}

function describeRunning({ loop, stories }: Summary): string {
  const thenStops = loop.stopRequested ? ", then it stops" : "";
  if (loop.lanes.length) return `${countOf(loop.lanes.length, "story is", "stories are")} running${thenStops}.`;
  if (!loop.iteration) {
    const hasAllPassed = stories.every(({ status }) => status === "passed");
    const detail = hasAllPassed ? "Every story has passed, and the whole is being checked." : "No story is running.";
    return detail + (loop.stopRequested ? STOP_REQUESTED : "");
  }
  const { story, attempt, since } = loop.iteration;
  const title = stories.find(({ id }) => id === story)?.title ?? "";
  return `${story}, attempt ${attempt}, for ${duration(secondsAgo(since))}${thenStops}: ${title}`;
}

function describeWait({ wait }: Loop): string {
  const until = Date.parse(wait?.until ?? "");
  const left = duration(Math.max(0, Math.ceil((until - Date.now()) / 1000)));
  return `${WAIT_CAUSES[wait?.reason ?? "agent-error"]}. Next try at ${clock(until)}, in ${left}.`;
}

function locked({ owner, stopRequested }: Loop): Headline {
  const detail = owner
    ? `The lock belongs to pid ${owner.pid} on another host, ${owner.host}.${stopRequested ? STOP_REQUESTED : ""}`
    : "The lock cannot be read.";
  const advice = [{ text: "If no loop is running, at the repo root", command: "rm .ralph/.lock" }];
  return { tone: "warn", state: "Locked", detail, advice };
}

function crashed(summary: Summary): Headline {
  const { loop } = summary;
  const cutShort = runningIterations(loop).map(({ story, attempt }) => `${story}, attempt ${attempt}`);
  const during = cutShort.length ? ` during ${cutShort.join(", and ")}` : "";
  const orphan = loop.orphanPid ? ` Its agent still runs (pid ${loop.orphanPid}); the next run ends it.` : "";
  const detail = `The last run died${during}. Its work is kept.${orphan}`;
  return { tone: "bad", state: "Crashed", detail, advice: adviceToRun("Recover", summary) };
}

function idle(summary: Summary): Headline {
  const { counts, next, loop } = summary;
  const { ending } = loop;
  const hasAllPassed = counts.passed === storyCount(counts);
  // Every story can have passed while the feature is not accepted, or while the checks fail at the tip.
  const isFinished = hasAllPassed && ending?.reason !== "unaccepted" && ending?.reason !== "checks";
  let advice: Advice[] = [];
  if (isFinished) advice = adviceWhenFinished(summary);
  else if (next || hasAllPassed) advice = adviceToRun(ending ? "Carry on" : "Start", summary);

  if (!ending)
    return { tone: isFinished ? "good" : "quiet", state: "Not running", detail: "No run is on record.", advice };
  if (isFinished && summary.isAcceptanceOutdated && !summary.base?.isMerged) {
    const detail = "Every story has passed. The code or the requirements have changed since the acceptance.";
    return { tone: "good", state: "Finished", detail, advice: [TO_ACCEPT_AGAIN, ...advice] };
  }
  const { words, requirements } = describeEnding(ending, hasAllPassed);
  const detail = `The last run ended ${dayAndClock(ending.time)}. ${words}`;
  if (isFinished) return { tone: "good", state: "Finished", detail, requirements, advice };
  // No more stories are made for these requirements, so another run alone would end the same way.
  if (hasAllPassed && requirements?.length) advice = WHEN_STILL_UNMET;
  return { tone: ending.exitCode === 0 ? "quiet" : "warn", state: "Not running", detail, requirements, advice };
}

/** An ending's message may have an indented list in it, of blocked stories or of requirements. */
function describeEnding(
  { reason, message }: NonNullable<Loop["ending"]>,
  hasAllPassed: boolean,
): { words: string; requirements?: string[] } {
  if (reason === "complete" && !hasAllPassed) return { words: "The backlog has changed since." };
  if (reason === "needs-person" || reason === "blocked-streak") return { words: message.replace(/:?\n.*/s, ".") };
  if (reason !== "complete" && reason !== "unaccepted") return { words: message.replace(/\s*\n\s*/g, " ") };

  const lines = message.split("\n");
  const isItem = (line: string): boolean => line.startsWith(" ");
  const sentences = lines.filter((line) => !isItem(line)).map((line) => line.replace(/:$/, "."));
  return { words: sentences.join(" "), requirements: lines.filter(isItem).map((line) => line.trim()) };
}
