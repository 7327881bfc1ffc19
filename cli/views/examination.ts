// The doctor's table: one line for each thing that is tried, and under a failure its cause and its remedy.

import type { ProgressTerminal } from "../../helpers/core/terminal.ts";
import { describeError, UserError } from "../../helpers/core/user-error.ts";

type Trial = () => Promise<void> | void;

export class Examination {
  failures = 0;
  private terminal: ProgressTerminal;
  private interruption: AbortSignal;

  constructor(terminal: ProgressTerminal, interruption: AbortSignal) {
    this.terminal = terminal;
    this.interruption = interruption;
  }

  pass(name: string): void {
    this.terminal.print(`ok    ${name}`, "green");
  }

  warn(text: string): void {
    this.terminal.print(`warn  ${text}`, "yellow");
  }

  /** A trial fails by refusing. Gives whether it passed. */
  async check(name: string, trial: Trial): Promise<boolean> {
    const passed = await this.unlessRefused(name, trial);
    if (passed) this.pass(name);
    return passed;
  }

  /** The same, with no line unless it fails. What was interrupted has neither passed nor failed. */
  async unlessRefused(name: string, trial: Trial): Promise<boolean> {
    try {
      if (!this.interruption.aborted) await trial();
      return !this.interruption.aborted;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (this.interruption.aborted) return false;
      this.failures++;
      this.terminal.print(`FAIL  ${name}`, "red");
      this.terminal.print(describeError(error).replace(/^/gm, "      "));
      return false;
    }
  }
}
