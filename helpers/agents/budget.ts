// Sharing one budget among the agents that run at once. Their caps add up to no more than what is left of it.

import type { Usage } from "../core/events.ts";

export type AgentRole = "build" | "review" | "plan" | "accept" | "doctor";

/** The dollars that are set aside for one running agent. */
export interface Share {
  role: AgentRole;
  usd: number;
}

const SMALLEST_SHARE = 0.0001;

export function addUsage(one: Usage = {}, other: Usage = {}): Usage | undefined {
  const figures = Object.keys({ ...one, ...other }) as (keyof Usage)[];
  const sums = figures.map((figure) => [figure, Math.round(((one[figure] ?? 0) + (other[figure] ?? 0)) * 1e8) / 1e8]);
  return sums.length ? Object.fromEntries(sums) : undefined;
}

export function tokensOf({ inputTokens = 0, outputTokens = 0 }: Usage): number {
  return inputTokens + outputTokens;
}

export class Budget {
  /** What counts against the budget. It may be more than the agents reported. */
  spent: Usage = {};
  private shares = new Set<Share>();
  private costliest: Record<AgentRole, number> = { build: 0, review: 0, plan: 0, accept: 0, doctor: 0 };
  /** In dollars for a token. */
  private highestPrice = 0;

  /** What an agent that starts now may spend, when up to `slots` run at once. Nothing if it must wait for another. */
  offer(role: AgentRole, limitUsd: number, slots: number): number | undefined {
    const free = [...this.shares].reduce((left, { usd }) => left - usd, limitUsd - (this.spent.costUsd ?? 0));
    const needed = Math.max(this.costliest[role], SMALLEST_SHARE);
    if (free < needed && this.shares.size) return undefined;
    const evenShare = free / Math.max(slots - this.shares.size, 1);
    const usd = Math.min(Math.max(evenShare, needed), free);
    return Math.max(Math.floor(usd / SMALLEST_SHARE + 1e-6), 1) / (1 / SMALLEST_SHARE);
  }

  /** An agent that takes no cap is expected to cost what the costliest did. */
  reserve(role: AgentRole, capUsd: number | undefined): Share {
    const share = { role, usd: capUsd ?? this.costliest[role] };
    this.shares.add(share);
    return share;
  }

  release(share: Share, usage: Usage): void {
    this.shares.delete(share);
    this.spent = addUsage(this.spent, usage) ?? {};
    this.costliest[share.role] = Math.max(this.costliest[share.role], usage.costUsd ?? 0);
    if (tokensOf(usage)) this.highestPrice = Math.max(this.highestPrice, (usage.costUsd ?? 0) / tokensOf(usage));
  }

  /** Counts a call that reported no cost: its tokens at the highest price so far, or else its cap. Gives the dollars. */
  countUnreported(usage: Usage, capUsd: number): number {
    const usd = this.highestPrice ? Math.min(tokensOf(usage) * this.highestPrice, capUsd) : capUsd;
    // Caps are rounded down, so this rounds up, and leaves no remainder to offer.
    const units = Math.ceil(((this.spent.costUsd ?? 0) + usd) / SMALLEST_SHARE - 1e-6);
    this.spent = { ...this.spent, costUsd: units / (1 / SMALLEST_SHARE) };
    return usd;
  }

  /** The same share would stop the next such call at the same place. */
  noteTooSmall({ role, usd }: Share): void {
    this.costliest[role] = Math.max(this.costliest[role], 2 * usd);
  }
}
