import { vi } from "vitest";
import { runBin } from "../support/project.ts";

/** Runs a command in this process, which spares a start of the bin. Not for concurrent tests. */
export async function cli(sandbox, ...args) {
  const spies = Object.entries({ log: "stdout", error: "stderr" }).map(([method, stream]) =>
    vi.spyOn(console, method).mockImplementation((line) => process[stream].write(`${line}\n`)),
  );
  try {
    return await runBin(sandbox, args);
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
