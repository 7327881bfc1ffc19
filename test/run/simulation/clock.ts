import { setImmediate as drainMicrotasks } from "node:timers/promises";

/** Stands in for the timers and `Date.now` while `act` runs. Time passes only when nothing else can happen. */
export async function withVirtualClock(act) {
  const real = { setTimeout, clearTimeout, now: Date.now };
  let now = 1_900_000_000_000;
  let timers = [];
  const clock = {
    sleep: (milliseconds, signal) =>
      new Promise((resolve) => {
        if (signal?.aborted) return resolve();
        signal?.addEventListener("abort", resolve);
        setTimeout(() => {
          signal?.removeEventListener("abort", resolve);
          resolve();
        }, milliseconds);
      }),
    /** Lets time pass until `isOver` holds. False if that takes longer than `limit`. */
    async runUntil(isOver, limit) {
      const deadline = now + limit;
      for (await drainMicrotasks(); !isOver(); await drainMicrotasks()) {
        const next = timers.shift();
        if (!next || next.due > deadline) return false;
        now = next.due;
        next.callback();
      }
      return true;
    },
    /** As when the process is killed. */
    dropTimers() {
      timers = [];
    },
  };

  Date.now = () => now;
  globalThis.setTimeout = (callback, milliseconds) => {
    const timer = { callback, due: now + milliseconds };
    timers.splice(timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return timer;
  };
  globalThis.clearTimeout = (timer) => {
    timers = timers.filter((other) => other !== timer);
  };
  try {
    return await act(clock);
  } finally {
    Object.assign(globalThis, { setTimeout: real.setTimeout, clearTimeout: real.clearTimeout });
    Date.now = real.now;
  }
}
