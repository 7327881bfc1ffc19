// One run of the agent.
import type { Symptoms } from "./blame.ts";
import { runChild } from "./child.ts";
import { at, type Context } from "./context.ts";
import type { Usage } from "./events.ts";
import { parseJson, readText, remove } from "./files.ts";
import { AgentOutput } from "./output.ts";
import { BRIEF, PRD, USAGE_FILE } from "./paths.ts";
import { storyText } from "./prd.ts";
import { secondsUntilReset } from "./reset.ts";
import { agentLaunch } from "./runner.ts";
import type { Prd, Runner, Story } from "./types.ts";

export interface AgentCall {
  runner: Runner;
  model?: string;
  promptFile: string;
  story: Story;
  timeoutSeconds: number;
  log: string;
  env?: NodeJS.ProcessEnv;
  /** Whether it has done what it was asked. The default is that it has marked its story. */
  hasAnswered?(): boolean;
}

export interface AgentResult {
  /** All that `blame` needs, but for what only the repo can tell. */
  symptoms: Omit<Symptoms, "acted" | "claimed">;
  timedOut: boolean;
  /** The time until a limit resets, if the agent gave one. */
  resetSeconds?: number;
  usage: Usage;
  /** The last lines that were shown. */
  tail: string;
}

function resetSecondsOf(resetsAt: number | undefined, words: string): number | undefined {
  const now = Math.floor(Date.now() / 1000);
  if (resetsAt === undefined) return secondsUntilReset(words, now, -60 * new Date().getTimezoneOffset());
  return resetsAt > now ? Math.ceil(resetsAt - now) : undefined;
}

function isMarked(context: Context, id: string): boolean {
  const stories = parseJson<Prd>(readText(at(context, PRD)))?.userStories;
  const isOpen = (story?: Story): boolean => story?.id === id && ["todo", "in_progress"].includes(story.status);
  return !(Array.isArray(stories) && stories.some(isOpen));
}

export async function runAgent(context: Context, call: AgentCall): Promise<AgentResult> {
  const { runner, promptFile, story, timeoutSeconds, log, hasAnswered = () => isMarked(context, story.id) } = call;
  const given = readText(at(context, promptFile)) + readText(at(context, BRIEF));
  const output = new AgentOutput(context.terminal);
  const { events } = output;
  remove(at(context, USAGE_FILE));
  const { exitCode, timedOut = false } = await runChild(context, {
    ...agentLaunch(context, runner, call.model, promptFile),
    env: { RALPH_STORY_ID: story.id, RALPH_BRIEF: at(context, BRIEF), ...call.env },
    stdinFile: runner.stdin ? promptFile : undefined,
    timeoutSeconds,
    log,
    onOutput: (chunk, stream) => output.add(chunk, stream),
    // One that ends its turn with no answer and no error, and stays, is waiting for a task in the background.
    hasFinished: () => events.sentFinalEvent && (events.error !== "" || hasAnswered()),
  });
  output.finish();
  events.take({ type: "usage-file", file: parseJson(readText(at(context, USAGE_FILE)) || "null") });

  const lastLines = output.passedThrough.lines(10);
  return {
    symptoms: {
      exitCode,
      namedFault: events.fault,
      errorEvent: events.error,
      lastLines,
      sentFinalEvent: events.sentFinalEvent,
      wasSilent: output.isSilent,
      given,
      storyText: storyText(story),
    },
    timedOut,
    resetSeconds: resetSecondsOf(events.resetsAt, events.error || lastLines),
    usage: events.usage(),
    tail: output.shown.lines(10),
  };
}
