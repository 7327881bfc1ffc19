import { BILL, eventStream, INPUT_TOKENS, json, OUTPUT_TOKENS, type Protocol, pieces, type Reply } from "./protocol.ts";

interface Request {
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents: { parts: object[] }[];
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

/** Google's generateContent API, for gemini. */
export const gemini: Protocol<Request> = {
  path: /:streamGenerateContent$/,
  turn({ tools, contents }) {
    if (!tools?.some((tool) => tool.functionDeclarations?.some(({ name }) => name === SHELL))) return "aside";
    return contents.some(({ parts }) => parts.some((part) => "functionResponse" in part)) ? "after-tool" : "first";
  },
  answer(_request, { text, command }) {
    const content = (parts: object[]): object => ({ role: "model", parts });
    const last = command ? { functionCall: { name: SHELL, args: { command } } } : { text: "" };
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
