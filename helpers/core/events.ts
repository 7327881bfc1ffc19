// Turns an agent's JSON events into readable lines, usage and an error, by a table of rules.
import type { Fault } from "./blame.ts";
import { oneLine, shorten } from "./text.ts";

/** Unknown figures are left out, never written as zero. */
export interface Usage {
  /** Every input token, cached or not. A token total is input plus output. */
  inputTokens?: number;
  /** The part of `inputTokens` that was read from a cache. */
  cachedTokens?: number;
  /** Reasoning included. */
  outputTokens?: number;
  costUsd?: number;
}

/** Keys joined by dots, such as `result.usage.input_tokens`. A missing path has no value. */
type Path = string;
type Conditions = Record<Path, string | boolean>;

/** A rule for one JSON line. Every rule that matches applies, in order. */
export interface EventRule {
  /** Each path holds exactly this value. */
  when: Conditions;
  unless?: Conditions;
  /** Apply the rest of the rule to each item of this array, or each value of this object, and not to the event. */
  each?: Path;
  /** Like `when`, for an item of `each`. */
  where?: Conditions;
  /** What the agent says. This, like a `tool`, shows that it is at work, and clears `error`, `fault` and `final`. */
  say?: Path;
  /** The text comes in pieces, which are joined until a line or another event ends them. */
  delta?: true;
  /** The first of these that holds text names the tool; the word "tool" stands in if none does. */
  tool?: Path[];
  /** The first of these that holds text is shown after the tool's name. */
  detail?: Path[];
  /** The agent failed. These values, which are text, numbers or lists of text, are joined by spaces. */
  error?: Path[];
  /** The event says whose fault it is, so the error's words need not. */
  fault?: Fault;
  /** When a limit resets, in Unix seconds. A later `tool` clears it. */
  resetsAt?: Path;
  /** The agent has ended its turn. */
  final?: true;
  /** The numbers at these paths are added to the usage; a path that starts with `-` is subtracted. */
  usage?: { [Figure in keyof Usage]: Path[] };
  /** The figures are running totals: if `each` has an item, they replace all that was counted before. */
  total?: true;
  /** The figures are one message's, and count only if no others come. This is its id, since a message can repeat. */
  perMessage?: Path;
}

const LINES_A_MESSAGE = 8;

function valueAt(value: unknown, keys: string): unknown {
  let inner = value;
  for (const key of keys.split(".")) {
    inner = typeof inner === "object" && !Array.isArray(inner) ? (inner as Record<string, unknown>)?.[key] : undefined;
  }
  return inner;
}

function matches(value: unknown, wanted: Conditions = {}): boolean {
  return Object.entries(wanted).every(([keys, expected]) => valueAt(value, keys) === expected);
}

function firstText(value: unknown, paths: Path[] = []): string | undefined {
  return paths.map((keys) => valueAt(value, keys)).find((text): text is string => typeof text === "string" && !!text);
}

function sumAt(value: unknown, paths: Path[]): number {
  return paths.reduce((sum, keys) => {
    const amount = valueAt(value, keys.replace(/^-/, ""));
    return typeof amount === "number" ? sum + (keys.startsWith("-") ? -amount : amount) : sum;
  }, 0);
}

export class EventReader {
  error = "";
  fault?: Fault;
  resetsAt?: number;
  sentFinalEvent = false;
  private totals: Usage = {};
  private messageTotals: Usage = {};
  private lastMessage?: string;
  private pending = "";
  private rules: readonly EventRule[];
  private show: (line: string) => void;

  constructor(rules: readonly EventRule[], show: (line: string) => void) {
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
    const rules = this.rules.filter(({ when, unless }) => matches(event, when) && !(unless && matches(event, unless)));
    if (!rules.some((rule) => rule.delta)) this.flush();
    for (const rule of rules) {
      const list = rule.each ? valueAt(event, rule.each) : [event];
      const items = list && typeof list === "object" ? Object.values(list) : [];
      if (rule.total && items.length) this.totals = {};
      for (const item of items.filter((item) => matches(item, rule.where))) {
        this.noteActivity(rule, item);
        this.noteEnd(rule, item);
        this.noteUsage(rule, item);
      }
    }
    return rules.length > 0 || typeof valueAt(event, "type") === "string";
  }

  /** Shows text that came in pieces and has not ended its line yet. */
  flush(): void {
    this.showText(this.pending);
    this.pending = "";
  }

  usage(): Usage {
    const usage = { ...this.messageTotals, ...this.totals };
    return usage.costUsd ? { ...usage, costUsd: Math.round(usage.costUsd * 1e8) / 1e8 } : usage;
  }

  private showText(text: string): void {
    const lines = text.split("\n").filter((line) => line.trim());
    for (const line of lines.slice(0, LINES_A_MESSAGE)) this.show(shorten(line));
    if (lines.length > LINES_A_MESSAGE) this.show("...");
  }

  private noteActivity(rule: EventRule, item: unknown): void {
    const said = rule.say && firstText(item, [rule.say]);
    if (said || rule.tool) Object.assign(this, { error: "", fault: undefined, sentFinalEvent: false });
    if (said) {
      const text = this.pending + said;
      const end = rule.delta ? text.lastIndexOf("\n") + 1 : text.length;
      this.showText(text.slice(0, end));
      this.pending = shorten(text.slice(end));
    }
    if (rule.tool) {
      const detail = firstText(item, rule.detail);
      this.show(shorten(`> ${firstText(item, rule.tool) ?? "tool"}${detail ? `: ${oneLine(detail)}` : ""}`));
      this.resetsAt = undefined;
    }
  }

  private noteEnd(rule: EventRule, item: unknown): void {
    if (rule.final) this.sentFinalEvent = true;
    if (rule.fault) this.fault = rule.fault;
    const resetsAt = rule.resetsAt && valueAt(item, rule.resetsAt);
    if (typeof resetsAt === "number") this.resetsAt = resetsAt;
    if (!rule.error) return;
    const parts = rule.error.flatMap((keys) => valueAt(item, keys));
    const words = parts.filter((part) => typeof part === "number" || (typeof part === "string" && part)).join(" ");
    const error = shorten(oneLine(words), 2000) || this.error || "unknown error";
    if (error !== this.error) this.show(shorten(`! ${error}`));
    this.error = error;
  }

  private noteUsage(rule: EventRule, item: unknown): void {
    if (rule.perMessage) {
      const message = firstText(item, [rule.perMessage]);
      if (message && message === this.lastMessage) return;
      this.lastMessage = message;
    }
    const totals = rule.perMessage ? this.messageTotals : this.totals;
    for (const [figure, paths] of Object.entries(rule.usage ?? {}) as [keyof Usage, Path[]][]) {
      // A CLI that does not know a figure tends to report zero.
      const amount = sumAt(item, paths);
      if (amount > 0) totals[figure] = (totals[figure] ?? 0) + amount;
    }
  }
}
