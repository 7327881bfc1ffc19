// Moves for the scripted agent that print what a real CLI would.

export const emit = (event) => `printf '%s\\n' '${JSON.stringify(event).replaceAll("'", "'\\''")}'`;

export const claudeError = (status, result) =>
  `${emit({ type: "result", is_error: true, api_error_status: status, result })}; exit 1`;
export const codexError = (message) => `${emit({ type: "turn.failed", error: { message } })}; exit 1`;
export const geminiError = (message) => `${emit({ type: "result", status: "error", error: { message } })}; exit 1`;

/** claude's report of a plan's limit that resets in so many seconds. */
export const limitedFor = (seconds) =>
  `echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + ${seconds}))'}}'
  ${claudeError(429, "You've hit your weekly limit")}`;

export const spend = (cost) =>
  emit({
    type: "result",
    total_cost_usd: cost,
    usage: { input_tokens: 80, cache_read_input_tokens: 20, output_tokens: 10 },
  });
