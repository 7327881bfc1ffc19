import { existsSync, readFileSync } from "node:fs";
import { OPENAI_REFUSALS } from "./openai-refusals.ts";
import {
  BILL,
  type Content,
  eventStream,
  INPUT_TOKENS,
  OUTPUT_TOKENS,
  type Protocol,
  pieces,
  type Step,
  type ToolCall,
  textOf,
  unsupported,
} from "./protocol.ts";

interface Request {
  model: string;
  tools?: { function?: { name: string; parameters: { properties: object } } }[];
  messages: { role: string; content: Content }[];
}

const USAGE = {
  prompt_tokens: INPUT_TOKENS,
  prompt_tokens_details: { cached_tokens: BILL.cacheRead },
  completion_tokens: OUTPUT_TOKENS,
  completion_tokens_details: { reasoning_tokens: BILL.reasoning },
  total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
};

interface Tools {
  shell: string;
  read(path: string): ToolCall;
  write(path: string, content: string): ToolCall;
}

const COPILOT: Tools = {
  shell: "bash",
  read: (path) => ({ name: "view", input: { path } }),
  // Its `create` refuses a file that exists, and its `edit` wants the old text.
  write: (path, content) =>
    existsSync(path)
      ? { name: "edit", input: { path, old_str: readFileSync(path, "utf8"), new_str: content } }
      : { name: "create", input: { path, file_text: content } },
};
const OPENCODE: Tools = {
  shell: "bash",
  read: (filePath) => ({ name: "read", input: { filePath } }),
  write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
};
const PI: Tools = {
  shell: "bash",
  read: (path) => ({ name: "read", input: { path } }),
  write: (path, content) => ({ name: "write", input: { path, content } }),
};
const CONTINUE: Tools = {
  shell: "Bash",
  read: (filepath) => ({ name: "Read", input: { filepath } }),
  write: (filepath, content) => ({ name: "Write", input: { filepath, content } }),
};

/** Each CLI is known by the tools that it offers, and their parameters. */
function toolsOf(request: Request): Tools | undefined {
  const offered = new Map(request.tools?.map((tool) => [tool.function?.name, tool.function?.parameters.properties]));
  const isOffered = ({ name, input }: ToolCall): boolean =>
    Object.keys(input).every((key) => key in (offered.get(name) ?? {}));
  return [COPILOT, OPENCODE, PI, CONTINUE].find(({ shell, read }) => offered.has(shell) && isOffered(read("")));
}

function toolCall(tools: Tools, step: Step): ToolCall {
  if ("shell" in step) return { name: tools.shell, input: { command: step.shell, description: "Build the story" } };
  if ("read" in step) return tools.read(step.read);
  return "write" in step ? tools.write(step.write, step.content) : unsupported(step);
}

/** OpenAI's Chat Completions API, for copilot, opencode, pi and cn. */
export const openaiChat: Protocol<Request> = {
  path: /\/chat\/completions$/,
  conversation(request) {
    const textsOf = (wanted: string): string[] =>
      request.messages.filter(({ role }) => role === wanted).map(({ content }) => textOf(content));
    return toolsOf(request) && { prompt: textsOf("user").join("\n"), results: textsOf("tool") };
  },
  answer(request, { id, text, step }) {
    const chunk = (delta: object, finish: string | null = null): Record<string, unknown> => ({
      id,
      object: "chat.completion.chunk",
      model: request.model,
      choices: [{ index: 0, delta, finish_reason: finish }],
    });
    const tools = toolsOf(request);
    const tool = step && tools && toolCall(tools, step);
    const call = tool && { name: tool.name, arguments: JSON.stringify(tool.input) };
    return eventStream([
      ...pieces(text).map((content) => chunk({ role: "assistant", content })),
      ...(call ? [chunk({ tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] })] : []),
      { ...chunk({}, call ? "tool_calls" : "stop"), usage: USAGE },
      "[DONE]",
    ]);
  },
  refusals: OPENAI_REFUSALS,
};
