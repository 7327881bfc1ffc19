/** The ways in which the mock can turn a request down. */
export type Refusal = "bad-key" | "rate-limit" | "usage-limit" | "empty-account";

/** What every answer is billed as. Each protocol has its own way of splitting these. */
export const BILL = { fresh: 700, cacheRead: 200, cacheWrite: 100, visible: 40, reasoning: 10 };
export const INPUT_TOKENS = BILL.fresh + BILL.cacheRead + BILL.cacheWrite;
export const OUTPUT_TOKENS = BILL.visible + BILL.reasoning;

export interface Answer {
  id: string;
  text: string;
  /** To be run by the CLI's shell tool. */
  command?: string;
  /** Hand the command to a subagent in the background. Only claude's protocol does. */
  delegate?: boolean;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** An aside is a request that offers no shell, such as one for a session's title. */
export type Turn = "first" | "after-tool" | "aside";

export interface Protocol<Request> {
  path: RegExp;
  turn(request: Request): Turn;
  answer(request: Request, answer: Answer): Reply;
  refusals: Record<Refusal, Reply>;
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
