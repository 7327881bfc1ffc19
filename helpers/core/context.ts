// What the core works with. It keeps nothing of its own, so one process can hold a context for each work tree.
import path from "node:path";
import type { ProgressTerminal } from "./terminal.ts";
import { timestamp } from "./text.ts";

/** A pid alone can be reused, so a process is named by pid and start time. */
export interface ProcessId {
  pid: number;
  /**
   * Linux: field 22 of /proc/PID/stat. Windows: the start as a UTC file time.
   * Elsewhere: `ps -o lstart=` under LC_ALL=C and TZ=UTC, trimmed. Empty if it is unknown.
   */
  started: string;
}

export interface WorkTree {
  root: string;
  /** The environment of the agent, the checks and git. */
  env: NodeJS.ProcessEnv;
}

export interface Repo extends WorkTree {
  /** `ralph` in this work tree's git folder, out of reach of an agent's clean-up. */
  stateFolder: string;
}

export interface Context extends Repo {
  runId: string;
  /** The branch that holds the results. */
  branch: string;
  terminal: ProgressTerminal;
  /** Once it is aborted, the running agent or check is ended. */
  interruption: AbortSignal;
  /** Told of each agent or check as it starts, and of nothing once it has ended. */
  onChild(child?: ProcessId): void;
  /** Words to put before the agent and the checks. */
  wrapper?: string[];
  /** Each stream of a child's output goes through one of these before anything sees it. */
  newMask?(): OutputMask;
}

/** It gives what is safe to pass on so far. With no chunk, it gives all that it has held back. */
export type OutputMask = (chunk?: Buffer) => Buffer;

export function newRunId(): string {
  return `${timestamp().replace(/[-:Z]/g, "").replace("T", "-")}-${process.pid}`;
}

/** The whole path of a file in the work tree. */
export function at({ root }: Pick<WorkTree, "root">, file: string): string {
  return path.resolve(root, file);
}

export interface Identity {
  /** The committer's name, and the author's address. */
  name: string;
  email: string;
}

/** For a machine on which git knows nobody. It puts a name into the environment. */
export function useStandInIdentity(context: Pick<Context, "env" | "terminal">): Identity {
  const identity = { name: "ralph", email: "ralph@localhost" };
  context.terminal.warn("git has no user.name and user.email, so this run commits as ralph <ralph@localhost>.");
  for (const role of ["AUTHOR", "COMMITTER"]) {
    Object.assign(context.env, { [`GIT_${role}_NAME`]: identity.name, [`GIT_${role}_EMAIL`]: identity.email });
  }
  return identity;
}
