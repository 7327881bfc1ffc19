// How to read what agents print. The assembler copies these rows into every driver, which interprets them.

/** Keys joined by dots, such as `result.usage.input_tokens`. A missing path has no value. */
type Path = string;

/**
 * A rule for one JSON line. Rules go by the event's shape and not by the runner's name, so they also serve a CLI
 * behind a wrapper. Every rule that matches applies, in order. A JSON object with a string `type`, or one that
 * matches a rule, is an event and is never shown raw.
 *
 * After the agent exits, `.ralph/runs/usage.json` is read, if it is there, as `{ type: "usage-file", file: <its JSON> }`.
 */
export interface EventRule {
  /** Each path holds exactly this value. */
  when: Record<Path, string | boolean>;
  /** Apply the rest of the rule to each item of this array, or each value of this object, and not to the event. */
  each?: Path;
  /** Like `when`, for an item of `each`. */
  where?: Record<Path, string | boolean>;
  /** What the agent says. */
  say?: Path;
  /** The text comes in pieces, which are joined until a line or another event ends them. */
  delta?: true;
  /** The first of these that holds text names the tool; the word "tool" stands in if none does. */
  tool?: Path[];
  /** The first of these that holds text is shown after the tool's name. */
  detail?: Path[];
  /** The agent failed. These values, text or numbers, are joined by spaces. A later `say` or `tool` clears it. */
  error?: Path[];
  /** The numbers at these paths are added to the iteration's totals. Input counts cached tokens too. */
  usage?: { inputTokens?: Path[]; cachedTokens?: Path[]; outputTokens?: Path[]; costUsd?: Path[] };
}

export const EVENT_RULES: readonly EventRule[] = [
  // claude, amp and cursor
  { when: { type: "assistant" }, each: "message.content", where: { type: "text" }, say: "text" },
  {
    when: { type: "assistant" },
    each: "message.content",
    where: { type: "tool_use" },
    tool: ["name"],
    detail: ["input.command", "input.file_path", "input.pattern", "input.description"],
  },
  { when: { type: "result", is_error: true }, error: ["api_error_status", "result", "error"] },
  {
    when: { type: "result" },
    usage: {
      inputTokens: ["usage.input_tokens", "usage.cache_read_input_tokens", "usage.cache_creation_input_tokens"],
      cachedTokens: ["usage.cache_read_input_tokens"],
      outputTokens: ["usage.output_tokens"],
      costUsd: ["total_cost_usd"],
    },
  },
  // gemini
  { when: { type: "message", role: "assistant" }, say: "content", delta: true },
];

/**
 * Why a failed agent failed: the first row whose pattern matches its error event or, with none, its last lines.
 * Patterns ignore case and keep to the syntax that JavaScript, Python and jq share.
 */
export interface FailureRule {
  kind: "limit" | "login" | "credit";
  pattern: string;
  /** Last lines cannot show this failure when the story matches this, since they may be about the story. */
  topic?: string;
}

export const FAILURE_RULES: readonly FailureRule[] = [
  {
    kind: "credit",
    pattern: "credit balance is too low|insufficient.(quota|credits?|funds)|payment required",
    topic: "credit|balance|billing|payment|quota|funds",
  },
  { kind: "limit", pattern: "hit your .{0,20}limit|exhausted your daily quota" },
  {
    kind: "limit",
    pattern: "\\b429\\b|rate.?limit|usage.limit|too many requests|resource.exhausted",
    topic: "429|rate.?limit|usage.limit|too many requests|throttl|quota",
  },
  { kind: "login", pattern: "please run /login|no authentication information found" },
  {
    kind: "login",
    pattern: "\\b401\\b|not logged in|unauthori[sz]ed|unauthenticated|(invalid|incorrect).{0,3}api.?key",
    topic: "401|log(ged)?.?in|sign.?in|auth|api.?key|password",
  },
];
