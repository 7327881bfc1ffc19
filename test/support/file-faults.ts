import fs from "fs-extra";
import { vi } from "vitest";

export function systemError(code) {
  return Object.assign(new Error(`${code}: injected`), { code });
}

/**
 * Calls `before(name, args)` ahead of every synchronous fs-extra call, and `after` once it has returned.
 * Every change that a generator makes goes through these. Gives a function that ends the watch.
 */
export function watchFileOperations(before, after?) {
  const names = Object.keys(fs).filter((name) => name.endsWith("Sync") && typeof fs[name] === "function");
  const spies = names.map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((...args) => {
      before?.(name, args);
      const result = real(...args);
      after?.(name, args);
      return result;
    });
  });
  return () => {
    for (const spy of spies) spy.mockRestore();
  };
}

/** Runs `tamper` once, straight after `file` has been renamed into place. */
export function afterWriting(file, tamper) {
  let isDone = false;
  return watchFileOperations(undefined, (name, args) => {
    if (isDone || name !== "renameSync" || args[1] !== file) return;
    isDone = true;
    tamper();
  });
}
