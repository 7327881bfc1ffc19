import {
  BILL,
  type Content,
  eventStream,
  json,
  OUTPUT_TOKENS,
  type Protocol,
  pieces,
  type Reply,
  type Step,
  type ToolCall,
  textOf,
} from "./protocol.ts";

interface Request {
  model: string;
  tools?: { name: string }[];
  messages: { role: string; content: string | { type: string; text?: string; content?: Content }[] }[];
}

const SHELL = "Bash";
const USAGE = {
  input_tokens: BILL.fresh,
  cache_read_input_tokens: BILL.cacheRead,
  cache_creation_input_tokens: BILL.cacheWrite,
  output_tokens: 0,
};

function refusal(status: number, type: string, message: string, headers?: Record<string, string>): Reply {
  return json(status, { type: "error", error: { type, message } }, headers);
}

function block(index: number, empty: object, deltas: object[]): Record<string, unknown>[] {
  return [
    { type: "content_block_start", index, content_block: empty },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
}

function toolCall(step: Step): ToolCall {
  if ("shell" in step) return { name: SHELL, input: { command: step.shell } };
  if ("read" in step) return { name: "Read", input: { file_path: step.read } };
  if ("write" in step) return { name: "Write", input: { file_path: step.write, content: step.content } };
  const task = { description: "Greet", subagent_type: "general-purpose", run_in_background: true };
  return { name: "Task", input: { ...task, prompt: step.delegate } };
}

/** Anthropic's Messages API, for claude. */
export const anthropic: Protocol<Request> = {
  path: /\/v1\/messages$/,
  conversation({ tools, messages }) {
    if (!tools?.some(({ name }) => name === SHELL)) return undefined;
    const contents = messages.filter(({ role }) => role === "user").map(({ content }) => content);
    const blocks = contents.flatMap((content) => (Array.isArray(content) ? content : []));
    const results = blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content));
    return { prompt: contents.map(textOf).join("\n"), results };
  },
  answer({ model }, { id, text, step }) {
    const words = pieces(text).map((piece) => ({ type: "text_delta", text: piece }));
    const call = step && toolCall(step);
    const input = { type: "input_json_delta", partial_json: JSON.stringify(call?.input) };
    return eventStream([
      { type: "message_start", message: { id, type: "message", role: "assistant", model, content: [], usage: USAGE } },
      ...block(0, { type: "text", text: "" }, words),
      ...(call ? block(1, { type: "tool_use", id: `tool_${id}`, name: call.name, input: {} }, [input]) : []),
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: OUTPUT_TOKENS },
      },
      { type: "message_stop" },
    ]);
  },
  refusals: {
    "bad-key": refusal(401, "authentication_error", "invalid x-api-key"),
    "rate-limit": refusal(429, "rate_limit_error", "Too many input tokens this minute. Try again later."),
    "usage-limit": refusal(429, "rate_limit_error", "The plan's allowance is used up.", {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 7200),
    }),
    "empty-account": refusal(400, "invalid_request_error", "Your credit balance is too low. Go to Plans & Billing."),
  },
};
