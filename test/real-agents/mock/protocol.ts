/** The ways in which the mock can turn a request down. */
export type Refusal = "bad-key" | "rate-limit" | "usage-limit" | "empty-account";

/** What every answer is billed as. Each protocol has its own way of splitting these. */
export const BILL = { fresh: 700, cacheRead: 200, cacheWrite: 100, visible: 40, reasoning: 10 };
export const INPUT_TOKENS = BILL.fresh + BILL.cacheRead + BILL.cacheWrite;
export const OUTPUT_TOKENS = BILL.visible + BILL.reasoning;

/** One use of the CLI's own tools. Paths are absolute, as most of those tools demand. */
export type Step =
  | { shell: string }
  | { read: string }
  /** Makes the file, or replaces it. Most CLIs replace only a file that was read first. */
  | { write: string; content: string }
  /** Hands a prompt to a subagent in the background. Only claude can. */
  | { delegate: string };

/** What a request says of the conversation so far. */
export interface Conversation {
  /** The text of the user's messages, with whatever the CLI has added to them. */
  prompt: string;
  /** What each step gave back, in the CLI's own dress, such as line numbers. */
  results: string[];
}

export interface Answer {
  id: string;
  text: string;
  step?: Step;
}

export interface ToolCall {
  name: string;
  input: object;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export interface Protocol<Request> {
  path: RegExp;
  /** Nothing for an aside: a request that offers no shell, such as one for a session's title. */
  conversation(request: Request): Conversation | undefined;
  answer(request: Request, answer: Answer): Reply;
  refusals: Record<Refusal, Reply>;
}

/** Text comes as a string, or as a list of parts. */
export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === "string" ? content : (content ?? []).map(({ text = "" }) => text).join("\n");
}

export function unsupported(step: Step): never {
  throw new Error(`This CLI has no tool for the step ${JSON.stringify(step)}.`);
}

export function json(status: number, body: object, headers: Record<string, string> = {}): Reply {
  return { status, headers: { "content-type": "application/json", ...headers }, body: JSON.stringify(body) };
}

export function eventStream(events: (Record<string, unknown> | "[DONE]")[]): Reply {
  const frames = events.map((event) => {
    if (event === "[DONE]") return `data: ${event}`;
    return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}`;
  });
  return { status: 200, headers: { "content-type": "text/event-stream" }, body: `${frames.join("\n\n")}\n\n` };
}

/** Cuts text into the pieces in which a model would stream it. */
export function pieces(text: string): string[] {
  return text.match(/.{1,16}/gs) ?? [];
}
