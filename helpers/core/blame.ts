// Whose fault a failed run of the agent was. This is pure.
import { TABLE } from "./table.ts";

/**
 * The provider's faults, `limit` and `outage`, are waited out. The story's costs an attempt.
 * The set-up's, which are `login`, `credit` and `setup` for any other, block nothing and end the run.
 */
export type Fault = "limit" | "outage" | "story" | "login" | "credit" | "setup";

/** What was seen of one run of the agent. */
export interface Symptoms {
  /** Left out at a timeout. */
  exitCode?: number;
  /** The fault that one of its events named outright. */
  namedFault?: Fault;
  /** The text of its error event, unless it went on working after that. */
  errorEvent: string;
  /** The end of the output that was no event. */
  lastLines: string;
  sentFinalEvent: boolean;
  wasSilent: boolean;
  /** It changed a file or made a commit. */
  acted: boolean;
  /** It marked its story passed or blocked. */
  claimed: boolean;
  /** The prompt and the brief, which it may echo. */
  given: string;
  storyText: string;
}

function faultInEvent(text: string): Fault | undefined {
  return TABLE.failures.find(({ pattern }) => new RegExp(pattern, "i").test(text))?.kind;
}

/** Words that the agent was given, or that are its story's subject, prove nothing. */
function faultInLastLines({ lastLines, given, storyText }: Symptoms): Fault | undefined {
  const echoed = given.toLowerCase();
  const rule = TABLE.failures.find(({ pattern, topic }) => {
    if (topic && new RegExp(topic, "i").test(storyText)) return false;
    return lastLines.match(new RegExp(pattern, "gi"))?.some((words) => !echoed.includes(words.toLowerCase()));
  });
  return rule?.kind;
}

/** Gives nothing if the agent did not fail. */
export function blame(symptoms: Symptoms): Fault | undefined {
  const { exitCode, namedFault, errorEvent, lastLines, acted } = symptoms;
  // Only for an error that no rule knows does the work decide: an agent that got going is set up well enough.
  const unknownError = acted ? "story" : "setup";

  if (namedFault) return namedFault;
  if (errorEvent) return faultInEvent(errorEvent) ?? unknownError;
  if (symptoms.wasSilent && !acted) return "setup";
  if (exitCode === undefined) return undefined;
  if (exitCode !== 0) return faultInLastLines(symptoms) ?? unknownError;

  // Some programs exit 0 whatever happened.
  if (symptoms.claimed || symptoms.sentFinalEvent) return undefined;
  const soundsLikeError = lastLines.split("\n").some((line) => new RegExp(TABLE.errorLine, "i").test(line));
  if (acted) return soundsLikeError ? faultInLastLines(symptoms) : undefined;
  return faultInLastLines(symptoms) ?? (soundsLikeError ? "setup" : undefined);
}
