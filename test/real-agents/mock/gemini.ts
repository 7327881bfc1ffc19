import {
  BILL,
  eventStream,
  INPUT_TOKENS,
  json,
  OUTPUT_TOKENS,
  type Protocol,
  pieces,
  type Reply,
  type Step,
  textOf,
  unsupported,
} from "./protocol.ts";

interface Request {
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents: {
    role: string;
    parts: { text?: string; functionResponse?: { response: { output?: string; error?: string } } }[];
  }[];
}

const SHELL = "run_shell_command";
const USAGE = {
  promptTokenCount: INPUT_TOKENS,
  cachedContentTokenCount: BILL.cacheRead,
  candidatesTokenCount: BILL.visible,
  thoughtsTokenCount: BILL.reasoning,
  totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
};

function exhausted(message: string, quotaId?: string): Reply {
  const details = quotaId && [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaId }] }];
  return json(429, { error: { code: 429, status: "RESOURCE_EXHAUSTED", message, details } });
}

// Google words a passing limit as OpenAI words an empty account, up to the name of the metric.
const OVER_QUOTA =
  "You exceeded your current quota, please check your plan and billing details.\n" +
  "* Quota exceeded for metric: generate_content_requests, limit: 10";

function functionCall(step: Step): { name: string; args: object } {
  if ("shell" in step) return { name: SHELL, args: { command: step.shell } };
  if ("read" in step) return { name: "read_file", args: { file_path: step.read } };
  if ("write" in step) return { name: "write_file", args: { file_path: step.write, content: step.content } };
  return unsupported(step);
}

/** Google's generateContent API, for gemini. */
export const gemini: Protocol<Request> = {
  path: /:streamGenerateContent$/,
  conversation({ tools, contents }) {
    if (!tools?.some((tool) => tool.functionDeclarations?.some(({ name }) => name === SHELL))) return undefined;
    const parts = contents.filter(({ role }) => role === "user").flatMap(({ parts }) => parts);
    const responses = parts.flatMap(({ functionResponse }) => functionResponse?.response ?? []);
    return { prompt: textOf(parts), results: responses.map(({ output, error }) => output ?? error ?? "") };
  },
  answer(_request, { text, step }) {
    const content = (parts: object[]): object => ({ role: "model", parts });
    const last = step ? { functionCall: functionCall(step) } : { text: "" };
    return eventStream([
      ...pieces(text).map((piece) => ({ candidates: [{ content: content([{ text: piece }]) }] })),
      { candidates: [{ content: content([last]), finishReason: "STOP" }], usageMetadata: USAGE },
    ]);
  },
  refusals: {
    "bad-key": json(401, {
      error: { code: 401, status: "UNAUTHENTICATED", message: "Request had invalid authentication credentials." },
    }),
    "rate-limit": exhausted(OVER_QUOTA, "GenerateRequestsPerMinutePerProjectPerModel"),
    "usage-limit": exhausted(OVER_QUOTA, "GenerateRequestsPerDayPerProjectPerModel"),
    "empty-account": exhausted("Your prepayment credits are depleted."),
  },
};
