import { runningIterations } from "../../helpers/history/loop.ts";
import type { Summary } from "../../helpers/history/summary.ts";
import type { EndReason } from "../../helpers/history/types.ts";
import { countOf } from "../../helpers/text/wording.ts";
import { clock, dayAndClock, duration, storyCount } from "./format.ts";

export type Tone = "good" | "busy" | "warn" | "bad" | "quiet";

export interface Headline {
  tone: Tone;
  state: string;
  detail: string;
  /** What to do about it. The command is kept apart, so that it can be shown as one. */
  advice?: { text: string; command: string };
}

const SECOND = 1000;
const WAIT_CAUSES = {
  "rate-limited": "The agent hit a rate limit",
  outage: "The agent cannot reach its provider",
  "agent-error": "The agent failed",
  "red-tip": "The checks fail at the tip",
};

/** Whether a loop is running, and on what, in words. */
export function headlineOf(summary: Summary, now = Date.now()): Headline {
  const { loop } = summary;
  const stopping = loop.stopRequested ? " It was asked to stop after this iteration." : "";
  switch (loop.state) {
    case "running": {
      if (loop.lanes.length) {
        const count = countOf(loop.lanes.length, "story is", "stories are");
        return {
          tone: "busy",
          state: "Running",
          detail: `${count} running${loop.stopRequested ? ", then it stops" : ""}.`,
        };
      }
      if (!loop.iteration) return { tone: "busy", state: "Running", detail: `No story has started yet.${stopping}` };
      const { story, attempt, since } = loop.iteration;
      const title = summary.stories.find(({ id }) => id === story)?.title ?? "";
      const elapsed = duration(Math.max(0, Math.floor((now - Date.parse(since)) / SECOND)));
      return {
        tone: "busy",
        state: "Running",
        detail: `${story}, attempt ${attempt}, for ${elapsed}${loop.stopRequested ? ", then it stops" : ""}: ${title}`,
      };
    }
    case "waiting": {
      const until = Date.parse(loop.wait?.until ?? "");
      const cause = WAIT_CAUSES[loop.wait?.reason ?? "agent-error"];
      const left = duration(Math.max(0, Math.ceil((until - now) / SECOND)));
      return { tone: "warn", state: "Waiting", detail: `${cause}. Next try at ${clock(until)}, in ${left}.` };
    }
    case "crashed":
      return crashed(summary);
    case "unknown": {
      const advice = { text: "If no loop is running, at the repo root", command: "rm .ralph/.lock" };
      const detail = loop.owner
        ? `The lock belongs to pid ${loop.owner.pid} on another host, ${loop.owner.host}.${stopping}`
        : "The lock cannot be read.";
      return { tone: "warn", state: "Locked", detail, advice };
    }
    default:
      return idle(summary);
  }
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
  const { counts, next } = summary;
  const { ending } = summary.loop;
  const finished = counts.passed === storyCount(counts);
  const whenFinished = finished
    ? { text: "Once it is merged, start the next feature", command: "plop-ralph next" }
    : undefined;
  const advice = next ? adviceToRun(ending ? "Carry on" : "Start", summary) : whenFinished;
  if (!ending)
    return { tone: finished ? "good" : "quiet", state: "Not running", detail: "No run is on record.", advice };
  const words = ending.reason === "complete" && !finished ? "The backlog has changed since." : endingWords(ending);
  return {
    tone: finished ? "good" : ending.exitCode === 0 ? "quiet" : "warn",
    state: finished ? "Finished" : "Not running",
    detail: `The last run ended ${dayAndClock(ending.time)}. ${words}`,
    advice,
  };
}

/** The driver follows some reasons with a list of the blocked stories, which are shown elsewhere. */
function endingWords({ reason, message }: { reason: EndReason; message: string }): string {
  const listsBlocked = reason === "needs-person" || reason === "blocked-streak";
  return listsBlocked ? message.replace(/:?\n.*/s, ".") : message.replace(/\s*\n\s*/g, " ");
}

function adviceToRun(text: string, { usesRun, runCommand }: Summary): Headline["advice"] {
  const command = usesRun ? "plop-ralph run" : runCommand;
  return command ? { text, command } : undefined;
}
