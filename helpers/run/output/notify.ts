// loop.notify: a command that is told of blocked and flagged stories, long waits and the end of a run.

import { writeFileSync } from "node:fs";
import type { Prd } from "../../backlog/types.ts";
import { runChild } from "../../core/child.ts";
import { waitUntil } from "../../core/clock.ts";
import type { Context } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { remove } from "../../core/files.ts";
import { RUNS } from "../../core/paths.ts";
import { throughShell } from "../../core/programs.ts";
import { timestamp } from "../../core/text.ts";

export interface Notice {
  event: "blocked" | "flagged" | "wait" | "end";
  message: string;
  [field: string]: unknown;
}

const TIMEOUT_SECONDS = 30;
/** At the end of a run, a notice that hangs is not waited for any longer than this. */
const LAST_CALL_SECONDS = 5;

export class Notifier {
  private context: Context;
  private cutOff = new AbortController();
  private sending = new Set<Promise<void>>();
  private count = 0;

  constructor(context: Context) {
    // The notice of a signal must outlive that signal.
    this.context = {
      ...context,
      interruption: this.cutOff.signal,
      onChild: () => {},
      terminal: Object.create(context.terminal, { tick: { value: () => {} } }),
    };
  }

  /** Returns at once. Nothing that the command does can harm the run. */
  send({ project, branchName, loop }: Prd, notice: Notice): void {
    const command = loop?.notify?.trim();
    if (!command) return;
    const stamp = { project, branch: branchName, run: this.context.runId, time: timestamp() };
    // Slack and others take a document with a `text` as it is.
    const document = { ...notice, ...stamp, text: `${project}: ${notice.message}` };
    const delivery = this.deliver(command, JSON.stringify(document))
      .catch((error) => this.context.terminal.warn(`loop.notify failed: ${error.message}`))
      .finally(() => this.sending.delete(delivery));
    this.sending.add(delivery);
  }

  async finish(): Promise<void> {
    await waitUntil(LAST_CALL_SECONDS, () => !this.sending.size);
    this.cutOff.abort();
    await Promise.all(this.sending);
  }

  private async deliver(command: string, json: string): Promise<void> {
    const stdinFile = `${this.context.stateFolder}/notice-${++this.count}.json`;
    const log = `${RUNS}/${this.context.runId}-notify.log`;
    writeFileSync(at(this.context, stdinFile), `${json}\n`);
    try {
      const job = { ...throughShell(command), stdinFile, timeoutSeconds: TIMEOUT_SECONDS, log, onOutput: () => {} };
      const { exitCode } = await runChild(this.context, job);
      const how = exitCode === undefined || this.cutOff.signal.aborted ? "did not end in time" : `exited ${exitCode}`;
      if (exitCode !== 0) throw new Error(`it ${how}. Its output is in ${log}`);
    } finally {
      remove(stdinFile);
    }
  }
}
