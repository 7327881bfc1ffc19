import { json, type Refusal, type Reply } from "./protocol.ts";

function refusal(status: number, code: string, message: string): Reply {
  // A CLI that honours these headers uses up its retries at once.
  return json(status, { error: { type: code, code, message } }, { "retry-after-ms": "1", "retry-after": "0" });
}

export const OPENAI_REFUSALS: Record<Refusal, Reply> = {
  "bad-key": refusal(401, "invalid_api_key", "Incorrect API key provided: dummy."),
  // A limit that mentions billing, and an empty account that comes as a 429: each looks like the other.
  "rate-limit": refusal(
    429,
    "rate_limit_exceeded",
    "Rate limit reached on requests per min. You can raise it by adding a payment method on the billing page.",
  ),
  "empty-account": refusal(
    429,
    "insufficient_quota",
    "You exceeded your current quota, please check your plan and billing details.",
  ),
  "usage-limit": refusal(429, "usage_limit_reached", "The usage limit has been reached"),
};
