// How many checks run at once: up to loop.checkJobs, and fewer for a while once they are seen to disturb each other.

export interface Ticket {
  /** The smallest goes first. */
  priority: number;
  /** Nothing else may run beside it. */
  alone: boolean;
  interruption: AbortSignal;
  onWait(): void;
}

interface Slot {
  alone: boolean;
  /** Another check ran at some time beside it. */
  wasShared: boolean;
}

const SLOWDOWN_MS = 30 * 60_000;

export class CheckSlots {
  private checkJobs: () => number;
  private running = new Set<Slot>();
  private waiting: (Ticket & { start(slot?: Slot): void })[] = [];
  private slowdown = { limit: Infinity, until: 0 };

  constructor(checkJobs: () => number) {
    this.checkJobs = checkJobs;
  }

  /** Gives nothing if it was interrupted while it waited. */
  async run<Value>(
    ticket: Ticket,
    act: () => Promise<Value>,
  ): Promise<{ value: Value; wasShared: boolean } | undefined> {
    const slot = await this.take(ticket);
    if (!slot) return undefined;
    try {
      return { value: await act(), wasShared: slot.wasShared };
    } finally {
      this.running.delete(slot);
      this.admit();
    }
  }

  /** Gives the new limit. */
  slowDown(): number {
    this.slowdown = { limit: Math.max(Math.floor(this.limit / 2), 1), until: Date.now() + SLOWDOWN_MS };
    return this.slowdown.limit;
  }

  private get limit(): number {
    return Math.min(this.checkJobs(), Date.now() < this.slowdown.until ? this.slowdown.limit : Infinity);
  }

  private async take(ticket: Ticket): Promise<Slot | undefined> {
    const admit = (): void => this.admit();
    ticket.interruption.addEventListener("abort", admit);
    const slot = await new Promise<Slot | undefined>((start) => {
      const waiter = { ...ticket, start };
      this.waiting.push(waiter);
      this.admit();
      if (this.waiting.includes(waiter)) ticket.onWait();
    });
    ticket.interruption.removeEventListener("abort", admit);
    return slot;
  }

  private admit(): void {
    for (const { interruption, start } of this.waiting) if (interruption.aborted) start();
    this.waiting = this.waiting
      .filter(({ interruption }) => !interruption.aborted)
      .sort((one, other) => Number(other.alone) - Number(one.alone) || one.priority - other.priority);

    for (let next = this.waiting[0]; next && this.hasRoomFor(next); next = this.waiting[0]) {
      this.waiting.shift();
      const slot = { alone: next.alone, wasShared: false };
      this.running.add(slot);
      if (this.running.size > 1) for (const other of this.running) other.wasShared = true;
      next.start(slot);
    }
  }

  private hasRoomFor({ alone }: Ticket): boolean {
    if (alone || [...this.running].some((slot) => slot.alone)) return this.running.size === 0;
    return this.running.size < this.limit;
  }
}
