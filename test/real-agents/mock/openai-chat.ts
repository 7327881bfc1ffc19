import { OPENAI_REFUSALS } from "./openai-refusals.ts";
import { BILL, eventStream, INPUT_TOKENS, OUTPUT_TOKENS, type Protocol, pieces } from "./protocol.ts";

interface Request {
  model: string;
  tools?: { function?: { name: string } }[];
  messages: { role: string }[];
}

const USAGE = {
  prompt_tokens: INPUT_TOKENS,
  prompt_tokens_details: { cached_tokens: BILL.cacheRead },
  completion_tokens: OUTPUT_TOKENS,
  completion_tokens_details: { reasoning_tokens: BILL.reasoning },
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
};

function shellName({ tools }: Request): string | undefined {
  return tools?.map((tool) => tool.function?.name).find((name) => name?.toLowerCase() === "bash");
}

/** OpenAI's Chat Completions API, for copilot, opencode and cn. */
export const openaiChat: Protocol<Request> = {
  path: /\/chat\/completions$/,
  turn(request) {
    if (!shellName(request)) return "aside";
    return request.messages.some(({ role }) => role === "tool") ? "after-tool" : "first";
  },
  answer(request, { id, text, command }) {
    const chunk = (delta: object, finish: string | null = null): Record<string, unknown> => ({
      id,
      object: "chat.completion.chunk",
      model: request.model,
      choices: [{ index: 0, delta, finish_reason: finish }],
    });
    const call = { name: shellName(request), arguments: JSON.stringify({ command, description: "Build the story" }) };
    return eventStream([
      ...pieces(text).map((content) => chunk({ role: "assistant", content })),
      ...(command ? [chunk({ tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] })] : []),
      { ...chunk({}, command ? "tool_calls" : "stop"), usage: USAGE },
      "[DONE]",
    ]);
  },
  refusals: OPENAI_REFUSALS,
};
