import { BILL, eventStream, json, OUTPUT_TOKENS, type Protocol, pieces, type Reply } from "./protocol.ts";

interface Request {
  model: string;
  tools?: { name: string }[];
  messages: { content: string | { type: string }[] }[];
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

/** Anthropic's Messages API, for claude. */
export const anthropic: Protocol<Request> = {
  path: /\/v1\/messages$/,
  turn({ tools, messages }) {
    if (!tools?.some(({ name }) => name === SHELL)) return "aside";
    const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    return blocks.some(({ type }) => type === "tool_result") ? "after-tool" : "first";
  },
  answer({ model }, { id, text, command, delegate }) {
    const words = pieces(text).map((piece) => ({ type: "text_delta", text: piece }));
    const task = { description: "Greet", prompt: command, subagent_type: "general-purpose", run_in_background: true };
    const name = delegate ? "Task" : SHELL;
    const input = { type: "input_json_delta", partial_json: JSON.stringify(delegate ? task : { command }) };
    return eventStream([
      { type: "message_start", message: { id, type: "message", role: "assistant", model, content: [], usage: USAGE } },
      ...block(0, { type: "text", text: "" }, words),
      ...(command ? block(1, { type: "tool_use", id: `tool_${id}`, name, input: {} }, [input]) : []),
      {
        type: "message_delta",
        delta: { stop_reason: command ? "tool_use" : "end_turn" },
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
