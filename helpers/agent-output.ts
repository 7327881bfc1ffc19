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
  /**
   * The numbers at these paths are added to the iteration's totals; a path that starts with `-` is subtracted.
   * Input counts cached tokens too, and output counts reasoning.
   */
  usage?: { inputTokens?: Path[]; cachedTokens?: Path[]; outputTokens?: Path[]; costUsd?: Path[] };
  /** The figures are running totals: if `each` has an item, they replace all that was counted before. */
  total?: true;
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
  // claude prints a result again after a background task, and only these figures include its subagents.
  {
    when: { type: "result" },
    each: "modelUsage",
    total: true,
    usage: {
      inputTokens: ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"],
      cachedTokens: ["cacheReadInputTokens"],
      outputTokens: ["outputTokens"],
      costUsd: ["costUSD"],
    },
  },

  // copilot
  { when: { type: "assistant.message" }, say: "data.content" },
  {
    when: { type: "tool.execution_start" },
    tool: ["data.toolName"],
    detail: ["data.arguments.command", "data.arguments.path", "data.arguments.pattern"],
  },
  { when: { type: "session.error" }, error: ["data.statusCode", "data.errorType", "data.message"] },
  {
    when: { type: "usage-file" },
    each: "file.modelMetrics",
    usage: {
      inputTokens: ["usage.inputTokens"],
      cachedTokens: ["usage.cacheReadTokens"],
      outputTokens: ["usage.outputTokens"],
    },
  },

  // gemini, whose output_tokens leaves out reasoning
  { when: { type: "message", role: "assistant" }, say: "content", delta: true },
  { when: { type: "result", status: "error" }, error: ["error.message"] },
  {
    when: { type: "result" },
    usage: {
      inputTokens: ["stats.input_tokens"],
      cachedTokens: ["stats.cached"],
      outputTokens: ["stats.total_tokens", "-stats.input_tokens"],
    },
  },

  // gemini and opencode
  {
    when: { type: "tool_use" },
    tool: ["tool_name", "part.tool"],
    detail: ["parameters.command", "parameters.file_path", "parameters.pattern", "part.state.title"],
  },

  // opencode
  { when: { type: "text" }, say: "part.text" },
  {
    when: { type: "step_finish" },
    usage: {
      inputTokens: ["part.tokens.input", "part.tokens.cache.read", "part.tokens.cache.write"],
      cachedTokens: ["part.tokens.cache.read"],
      outputTokens: ["part.tokens.output", "part.tokens.reasoning"],
      costUsd: ["part.cost"],
    },
  },

  // opencode, codex, gemini and droid. codex also announces a retry this way, which its next words then clear.
  { when: { type: "error" }, error: ["error.name", "error.data.statusCode", "error.data.message", "message"] },

  // codex
  { when: { type: "item.completed", "item.type": "agent_message" }, say: "item.text" },
  { when: { type: "item.started", "item.type": "command_execution" }, tool: ["item.type"], detail: ["item.command"] },
  { when: { type: "item.started", "item.type": "mcp_tool_call" }, tool: ["item.tool"] },
  {
    when: { type: "item.completed", "item.type": "file_change" },
    each: "item.changes",
    tool: ["kind"],
    detail: ["path"],
  },
  { when: { type: "turn.failed" }, error: ["error.message"] },
  {
    when: { type: "turn.completed" },
    usage: {
      inputTokens: ["usage.input_tokens"],
      cachedTokens: ["usage.cached_input_tokens"],
      outputTokens: ["usage.output_tokens"],
    },
  },

  // droid and cursor, which were never run
  { when: { type: "message", role: "assistant" }, say: "text" },
  { when: { type: "tool_call", toolName: "Execute" }, tool: ["toolName"], detail: ["parameters.command"] },
  {
    when: { type: "tool_call", subtype: "started" },
    tool: ["name"],
    detail: [
      "tool_call.shellToolCall.args.command",
      "tool_call.readToolCall.args.path",
      "tool_call.writeToolCall.args.path",
    ],
  },

  // cn has no row. Its error is a line of JSON, but so might a line of its answer be, so its last lines decide.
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

/** An HTTP status where one is named, and not a line number in a stack trace or a count of tests. */
const status = (code: string): string => `(^|(status|code|error|http|message|rejected)\\W{0,3})${code}\\b`;

const ABOUT_MONEY = "402|credit|balance|billing|payment|quota|funds|spend";
const ABOUT_LIMITS = "429|529|limit|too many|throttl|quota|retr(y|ies)|back.?off";
const ABOUT_LOGINS = "401|log(ged)?.?in\\b|sign.?in|auth(?!ors?\\b)|api.?key|password|credential|token";

export const FAILURE_RULES: readonly FailureRule[] = [
  {
    kind: "credit",
    pattern: [
      "credit balance is too low|insufficient.(quota|credits?|funds|balance)|out of credits|credits are depleted",
      `hit your spend cap|payment required|${status("402")}`,
    ].join("|"),
    topic: ABOUT_MONEY,
  },
  // Google words a passing limit as OpenAI words an empty account, so what only Google adds is looked for first.
  { kind: "limit", pattern: "quota exceeded for metric|request a quota increase", topic: ABOUT_LIMITS },
  { kind: "credit", pattern: "exceeded your current quota|quota exceeded. check your plan", topic: ABOUT_MONEY },
  {
    kind: "limit",
    pattern: "hit your (\\d+-hour|session|weekly|usage) limit|exhausted your daily quota",
    topic: "(hour|session|weekly|usage).limit|quota",
  },
  {
    kind: "limit",
    pattern: `${status("[45]29")}|rate.?limit|usage.limit|hit your .{0,30}limit|too many requests|resource.exhausted`,
    topic: ABOUT_LIMITS,
  },
  // A CLI's own words, which no story would lead an agent to write.
  {
    kind: "login",
    pattern: [
      "please run /login|no authentication information found",
      "must specify the GEMINI_API_KEY|please set an auth method in|manual authorization is required but",
    ].join("|"),
  },
  {
    kind: "login",
    pattern: [
      `${status("401")}|not logged in|unauthori[sz]ed|unauthenticated|authentication (failed|required)|AuthError`,
      "(invalid|incorrect|missing).{0,40}(api.?key|credentials)|api.?key (not valid|expired)",
      "token (has )?(expired|revoked|could not be refreshed)",
    ].join("|"),
    topic: ABOUT_LOGINS,
  },
];
