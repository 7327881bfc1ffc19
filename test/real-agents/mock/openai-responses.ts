import { OPENAI_REFUSALS } from "./openai-refusals.ts";
import { BILL, eventStream, INPUT_TOKENS, OUTPUT_TOKENS, type Protocol } from "./protocol.ts";

interface Request {
  tools?: { name?: string }[];
  input: { type?: string }[];
}

const SHELL = "exec_command";
const USAGE = {
  input_tokens: INPUT_TOKENS,
  input_tokens_details: { cached_tokens: BILL.cacheRead },
  output_tokens: OUTPUT_TOKENS,
  output_tokens_details: { reasoning_tokens: BILL.reasoning },
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
};

/** OpenAI's Responses API, for codex. */
export const openaiResponses: Protocol<Request> = {
  path: /\/responses$/,
  turn({ tools, input }) {
    if (!tools?.some(({ name }) => name === SHELL)) return "aside";
    return input.some(({ type }) => type === "function_call_output") ? "after-tool" : "first";
  },
  answer(_request, { id, text, command }) {
    const items: object[] = [{ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }];
    // Without yield_time_ms, codex would come back for more while a slow command still ran.
    const input = JSON.stringify({ cmd: command, yield_time_ms: 30_000 });
    if (command) items.push({ type: "function_call", call_id: `call_${id}`, name: SHELL, arguments: input });
    return eventStream([
      { type: "response.created", response: { id } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id, usage: USAGE } },
    ]);
  },
  refusals: OPENAI_REFUSALS,
};
