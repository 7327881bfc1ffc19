/** The answer that presses Enter and takes the prefill. */
export const ENTER = Symbol("enter");

/**
 * A person at the terminal. `script` is a list of [pattern of the question, answer], in order.
 * An answer may be a function, to do something while "typing". A choice is picked by the start of its name.
 */
export function scriptedPrompter(script, record) {
  const left = [...script];
  const next = (message, prefill) => {
    record(`? ${message}${typeof prefill === "string" && prefill ? ` [${prefill}]` : ""}`);
    const [pattern, answer] = left.shift() ?? [];
    if (!pattern?.test(message)) throw new Error(`Asked "${message}", but the script expected ${pattern}.`);
    return typeof answer === "function" ? answer() : answer;
  };
  return {
    left,
    async text({ message, prefill = "", validate }) {
      for (;;) {
        const typed = await next(message, prefill);
        const answer = typed === ENTER ? prefill : typed;
        const fault = validate?.(answer);
        if (!fault) return answer;
        record(`> ${fault}`);
      }
    },
    lines: async (message) => next(message),
    async select(message, choices, prefill) {
      const answer = next(message);
      const choice = choices.find(({ name, value }) =>
        answer === ENTER ? value === prefill : name.startsWith(answer),
      );
      if (!choice) throw new Error(`No choice for ${String(answer)} among ${choices.map(({ name }) => name)}.`);
      return choice.value;
    },
  };
}
