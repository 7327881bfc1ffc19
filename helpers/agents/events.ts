// How to read the JSON events that agents print. The assembler copies these rows into every driver.
//
// Rules go by an event's shape and not by the runner's name, so they also serve a CLI behind a wrapper. A JSON object
// with a string `type`, or one that matches a rule, is an event and is never shown raw. After the agent exits,
// .ralph/runs/usage.json is read, if it is there, as `{ type: "usage-file", file: <its JSON> }`.
import type { EventRule } from "../core/events.ts";

function claudeUsage(at: string): EventRule["usage"] {
  return {
    inputTokens: [`${at}.input_tokens`, `${at}.cache_read_input_tokens`, `${at}.cache_creation_input_tokens`],
    cachedTokens: [`${at}.cache_read_input_tokens`],
    outputTokens: [`${at}.output_tokens`],
  };
}

function piUsage(at: string): EventRule["usage"] {
  return {
    inputTokens: [`${at}.input`, `${at}.cacheRead`, `${at}.cacheWrite`],
    cachedTokens: [`${at}.cacheRead`],
    outputTokens: [`${at}.output`],
    costUsd: [`${at}.cost.total`],
  };
}

const PI_ANSWER = { type: "message_end", "message.role": "assistant" };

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
  {
    when: { type: "assistant" },
    perMessage: "message.id",
    usage: claudeUsage("message.usage"),
  },
  { when: { type: "assistant", error: "authentication_failed" }, fault: "login" },
  { when: { type: "assistant", error: "billing_error" }, fault: "credit" },
  { when: { type: "assistant", error: "rate_limit" }, fault: "limit" },
  { when: { type: "assistant", error: "overloaded" }, fault: "outage" },
  { when: { type: "assistant", error: "server_error" }, fault: "outage" },
  { when: { type: "rate_limit_event", "rate_limit_info.status": "rejected" }, resetsAt: "rate_limit_info.resetsAt" },
  { when: { type: "system", subtype: "api_retry" }, resetsAt: "usage_limit.resets_at" },
  { when: { type: "result", is_error: true }, error: ["api_error_status", "result", "error", "errors"] },
  { when: { type: "result", subtype: "error_max_turns" }, fault: "story" },
  { when: { type: "result", subtype: "error_max_budget_usd" }, fault: "story" },
  // This is also the last event of copilot and gemini.
  { when: { type: "result" }, final: true },
  { when: { type: "result" }, usage: { ...claudeUsage("usage"), costUsd: ["total_cost_usd"] } },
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
  // After this it may still wait for a background task.
  { when: { type: "assistant.idle" }, final: true },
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

  { when: { type: "step_finish", "part.reason": "stop" }, final: true },

  // opencode, codex, gemini and droid. codex also announces a retry this way, which its next words then clear.
  {
    when: { type: "error" },
    unless: { severity: "warning" },
    error: ["error.name", "error.data.statusCode", "error.data.message", "message"],
  },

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
  { when: { type: "turn.failed" }, error: ["error.message"], final: true },
  {
    when: { type: "turn.completed" },
    final: true,
    usage: {
      inputTokens: ["usage.input_tokens"],
      cachedTokens: ["usage.cached_input_tokens"],
      outputTokens: ["usage.output_tokens"],
    },
  },

  // pi, which exits 0 after an error
  { when: PI_ANSWER, each: "message.content", where: { type: "text" }, say: "text" },
  { when: { ...PI_ANSWER, "message.stopReason": "error" }, error: ["message.errorMessage"] },
  { when: PI_ANSWER, usage: piUsage("message.usage") },
  { when: { type: "compaction_end" }, usage: piUsage("result.usage") },
  { when: { type: "tool_execution_start" }, tool: ["toolName"], detail: ["args.command", "args.path", "args.pattern"] },
  { when: { type: "agent_settled" }, final: true },

  // droid and cursor, which were never run
  { when: { type: "message", role: "assistant" }, say: "text" },
  { when: { type: "completion" }, usage: claudeUsage("usage"), final: true },
  {
    when: { type: "result" },
    usage: {
      inputTokens: ["usage.inputTokens", "usage.cacheReadTokens", "usage.cacheWriteTokens"],
      cachedTokens: ["usage.cacheReadTokens"],
      outputTokens: ["usage.outputTokens"],
    },
  },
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
