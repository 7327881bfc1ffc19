import { OPENAI_REFUSALS } from "./openai-refusals.ts";
import {
  BILL,
  type Content,
  eventStream,
  INPUT_TOKENS,
  OUTPUT_TOKENS,
  type Protocol,
  type Step,
  textOf,
  unsupported,
} from "./protocol.ts";

interface Request {
  tools?: { name?: string }[];
  input: { type?: string; role?: string; content?: Content; output?: Content }[];
}

const SHELL = "exec_command";
const USAGE = {
  input_tokens: INPUT_TOKENS,
  input_tokens_details: { cached_tokens: BILL.cacheRead },
  output_tokens: OUTPUT_TOKENS,
  output_tokens_details: { reasoning_tokens: BILL.reasoning },
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
};

/** codex reads through its shell. It takes a command that is one `apply_patch` for its edit tool, and starts no shell. */
function commandFor(step: Step): string {
  if ("shell" in step) return step.shell;
  if ("read" in step) return `cat '${step.read}'`;
  if (!("write" in step)) return unsupported(step);
  const lines = step.content.replace(/\n$/, "").replace(/^/gm, "+");
  return `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${step.write}\n${lines}\n*** End Patch\nPATCH`;
}

/** OpenAI's Responses API, for codex. */
export const openaiResponses: Protocol<Request> = {
  path: /\/responses$/,
  conversation({ tools, input }) {
    if (!tools?.some(({ name }) => name === SHELL)) return undefined;
    const prompts = input.filter(({ role }) => role === "user").map(({ content }) => textOf(content));
    const results = input.filter(({ type }) => type === "function_call_output").map(({ output }) => textOf(output));
    return { prompt: prompts.join("\n"), results };
  },
  answer(_request, { id, text, step }) {
    const items: object[] = [{ type: "message", id, role: "assistant", content: [{ type: "output_text", text }] }];
    // Without yield_time_ms, codex would come back for more while a slow command still ran.
    const input = step && JSON.stringify({ cmd: commandFor(step), yield_time_ms: 30_000 });
    if (input) items.push({ type: "function_call", call_id: `call_${id}`, name: SHELL, arguments: input });
    return eventStream([
      { type: "response.created", response: { id } },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id, usage: USAGE } },
    ]);
  },
  refusals: OPENAI_REFUSALS,
};
