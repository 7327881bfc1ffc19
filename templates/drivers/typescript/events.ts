// Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.

export interface Usage {
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** Every string but those that `when` and `where` compare with is a path: keys joined by dots. */
export interface Rule {
  when: Record<string, string | boolean>;
  each?: string;
  where?: Record<string, string | boolean>;
  say?: string;
  delta?: true;
  tool?: string[];
  detail?: string[];
  error?: string[];
  /** Its usage replaces the totals so far. */
  total?: true;
  usage?: { [Figure in keyof Usage]: string[] };
}

const LINE_WIDTH = 200;
const LINES_A_MESSAGE = 8;

function valueAt(value: unknown, keys: string): unknown {
  let inner = value;
  for (const key of keys.split(".")) {
    inner = typeof inner === "object" && !Array.isArray(inner) ? (inner as Record<string, unknown>)?.[key] : undefined;
  }
  return inner;
}

function matches(value: unknown, wanted: Rule["where"] = {}): boolean {
  return Object.entries(wanted).every(([keys, expected]) => valueAt(value, keys) === expected);
}

function firstText(value: unknown, paths: string[] = []): string | undefined {
  return paths.map((keys) => valueAt(value, keys)).find((text): text is string => typeof text === "string" && !!text);
}

/** A path that starts with a minus sign is subtracted. */
function sumAt(value: unknown, paths: string[]): number {
  return paths.reduce((sum, keys) => {
    const amount = valueAt(value, keys.replace(/^-/, ""));
    return typeof amount === "number" ? sum + (keys.startsWith("-") ? -amount : amount) : sum;
  }, 0);
}

export function shorten(line: string, width = LINE_WIDTH): string {
  const characters = [...line.slice(0, 2 * width + 2)];
  return characters.length > width ? `${characters.slice(0, width - 3).join("")}...` : line;
}

export class EventReader {
  usage: Usage = {};
  error = "";
  private pending = "";
  private rules: readonly Rule[];
  private show: (line: string) => void;

  constructor(rules: readonly Rule[], show: (line: string) => void) {
    this.rules = rules;
    this.show = show;
  }

  /** Tells whether the line was an event. Any other line is the caller's to show. */
  read(line: string): boolean {
    try {
      return line.startsWith("{") && this.take(JSON.parse(line));
    } catch {
      return false;
    }
  }

  take(event: unknown): boolean {
    const rules = this.rules.filter((rule) => matches(event, rule.when));
    if (!rules.some((rule) => rule.delta)) this.flush();
    for (const rule of rules) {
      const list = rule.each ? valueAt(event, rule.each) : [event];
      const items = list && typeof list === "object" ? Object.values(list) : [];
      if (rule.total && items.length) this.usage = {};
      for (const item of items) if (matches(item, rule.where)) this.apply(rule, item);
    }
    return rules.length > 0 || typeof valueAt(event, "type") === "string";
  }

  /** Shows text that came in pieces and has not ended its line yet. */
  flush(): void {
    this.showText(this.pending);
    this.pending = "";
  }

  private showText(text: string): void {
    const lines = text.split("\n").filter((line) => line.trim());
    for (const line of lines.slice(0, LINES_A_MESSAGE)) this.show(shorten(line));
    if (lines.length > LINES_A_MESSAGE) this.show("...");
  }

  private apply(rule: Rule, item: unknown): void {
    const said = rule.say && firstText(item, [rule.say]);
    if (said || rule.tool) this.error = "";
    if (said) {
      const text = this.pending + said;
      const end = rule.delta ? text.lastIndexOf("\n") + 1 : text.length;
      this.showText(text.slice(0, end));
      this.pending = shorten(text.slice(end));
    }
    if (rule.tool) {
      const detail = firstText(item, rule.detail)?.replaceAll("\n", " ");
      this.show(shorten(`> ${firstText(item, rule.tool) ?? "tool"}${detail ? `: ${detail}` : ""}`));
    }
    if (rule.error) {
      const parts = rule.error.map((keys) => valueAt(item, keys));
      const words = parts.filter((part) => typeof part === "number" || (typeof part === "string" && part)).join(" ");
      const error = shorten(words.replaceAll("\n", " ") || "unknown error", 2000);
      if (error !== this.error) this.show(shorten(`! ${error}`));
      this.error = error;
    }
    for (const [figure, paths] of Object.entries(rule.usage ?? {}) as [keyof Usage, string[]][]) {
      // A CLI that does not know a figure tends to report zero.
      const amount = sumAt(item, paths);
      if (amount > 0) this.usage[figure] = (this.usage[figure] ?? 0) + amount;
    }
  }
}
