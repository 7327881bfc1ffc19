// The doctor's table: one line for each thing that is tried, and under a failure its cause and its remedy.
import { Refusal } from "#core/refusal.ts";
import type { Terminal } from "#core/terminal.ts";
import { UserError } from "../../helpers/user-error.ts";

type Trial = () => Promise<void> | void;

export class Examination {
  failures = 0;
  private terminal: Terminal;
  private interruption: AbortSignal;

  constructor(terminal: Terminal, interruption: AbortSignal) {
    this.terminal = terminal;
    this.interruption = interruption;
  }

  pass(name: string): void {
    this.terminal.say(`ok    ${name}`, "green");
  }

  warn(text: string): void {
    this.terminal.say(`warn  ${text}`, "yellow");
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
      if (!(error instanceof Refusal || error instanceof UserError)) throw error;
      if (this.interruption.aborted) return false;
      this.failures++;
      this.terminal.say(`FAIL  ${name}`, "red");
      const text = error instanceof Refusal ? `${error.message}\n${error.remedy}` : error.message;
      this.terminal.say(text.replace(/^/gm, "      "));
      return false;
    }
  }
}
