// Sleeping, and counting only the time that the machine was awake.

/** A longer gap between two looks at the clock means that the machine slept, or that this process was stopped. */
const LONGEST_GAP_MS = 1000;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function pauseThread(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Waits by the wall clock, so time asleep counts. Tells whether `isOver` came true first. */
export async function waitUntil(seconds: number, isOver: () => boolean): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  while (!isOver()) {
    if (Date.now() >= deadline) return false;
    await sleep(Math.min(50, deadline - Date.now()));
  }
  return true;
}

/** It has to be read several times a second. */
export class AwakeClock {
  private lastRead = Date.now();
  private milliseconds = 0;

  seconds(): number {
    const now = Date.now();
    this.milliseconds += Math.min(Math.max(now - this.lastRead, 0), LONGEST_GAP_MS);
    this.lastRead = now;
    return this.milliseconds / 1000;
  }
}
