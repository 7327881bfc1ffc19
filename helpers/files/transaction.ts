import { join, posix } from "node:path";
import fs from "fs-extra";
import { UserError } from "../core/user-error.ts";
import type { Write } from "./changes.ts";
import { renameWithRetry, writeDurably } from "./durable.ts";
import { entryAt, reasonOf } from "./read.ts";
import { claimStaging, releaseStaging, STAGING } from "./staging.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** The roots of this process's open transactions. */
const OPEN = new Set<string>();

/** A change that was made. With a `backup`, undoing it moves that file back. Without, it removes what was made. */
interface Done {
  path: string;
  backup?: string;
  isFolder?: boolean;
}

/**
 * Changes to a repo that can all be undone. Each file appears whole, by a rename, and old files are put back by a
 * rename too, which needs no free space. Everything is synchronous, so no other code runs between two changes.
 */
export class Transaction {
  readonly #root: string;
  readonly #done: Done[] = [];
  #temporaryFiles = 0;
  #stopWatching?: () => void;

  constructor(root: string) {
    this.#root = root;
  }

  begin(): void {
    // Two in one process would share a staging folder.
    if (OPEN.has(this.#root))
      throw new UserError("Another generator in this process is writing here. Let it finish first.");
    OPEN.add(this.#root);
    this.#stopWatching = beforeProcessEnds(() => this.rollBack());
    attempt("write in the repo's root", () => claimStaging(this.#root));
  }

  /** An existing file keeps its mode. `guard` runs at the last moment before the file changes. */
  write({ path, content, executable }: Write, guard?: () => void): void {
    this.#refuseIfNotOpen();
    attempt(`write ${path}`, () => {
      this.#makeFolder(posix.dirname(path));
      const old = entryAt(this.#root, path);
      const fresh = this.#at(this.#temporaryName());
      writeDurably(fresh, content, executable ? 0o777 : 0o666);
      if (old) fs.chmodSync(fresh, (old.mode & 0o7777) | (executable ? 0o100 | ((old.mode & 0o044) >> 2) : 0));
      const backup = old && this.#temporaryName();
      if (backup) fs.copyFileSync(this.#at(path), this.#at(backup));
      renameWithRetry(fresh, this.#at(path), guard);
      this.#done.push({ path, backup });
    });
  }

  remove(path: string): void {
    this.#refuseIfNotOpen();
    attempt(`delete ${path}`, () => {
      if (!entryAt(this.#root, path)) return;
      const backup = this.#temporaryName();
      renameWithRetry(this.#at(path), this.#at(backup));
      this.#done.push({ path, backup });
    });
  }

  /** Keeps the changes. Gives a warning if the temporary files could not be removed. */
  commit(): string | undefined {
    this.#end();
    const failure = failureOf(() => releaseStaging(this.#root));
    return failure && `Could not remove ${STAGING} (${failure}). It is safe to delete.`;
  }

  /** Undoes every change, newest first, and goes on past a failure. Gives a line for each kind of failure. */
  rollBack(): string[] {
    if (!this.#stopWatching) return [];
    this.#end();
    const unrestored: string[] = [];
    const leftBehind: string[] = [];
    for (const done of this.#done.toReversed()) {
      const failure = failureOf(() => this.#undo(done));
      if (failure && done.backup) unrestored.push(`${done.path} (${failure}; its old content is in ${done.backup})`);
      else if (failure) leftBehind.push(`${done.path} (${failure})`);
    }
    const lines = unrestored.length > 0 ? [this.#rescue(`Unrecoverable overwrites: ${unrestored.join(", ")}`)] : [];
    const failure = unrestored.length === 0 && failureOf(() => releaseStaging(this.#root));
    if (failure) leftBehind.push(`${STAGING} (${failure})`);
    return leftBehind.length > 0 ? [...lines, `The rollback could not remove: ${leftBehind.join(", ")}`] : lines;
  }

  #refuseIfNotOpen(): void {
    if (!this.#stopWatching) throw new Error("The transaction has not begun, or has ended.");
  }

  #end(): void {
    OPEN.delete(this.#root);
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  #undo({ path, backup, isFolder }: Done): void {
    if (backup) renameWithRetry(this.#at(backup), this.#at(path));
    else if (isFolder) fs.rmdirSync(this.#at(path));
    else if (entryAt(this.#root, path)) fs.unlinkSync(this.#at(path));
  }

  /** Moves the backups to a name that no later run clears away, and fixes the paths in `report` to match. */
  #rescue(report: string): string {
    const rescued = STAGING.replace(/tmp$/, "rescued");
    const failure = failureOf(() => fs.renameSync(this.#at(STAGING), this.#at(rescued)));
    return failure ? `${report}. Copy it back before you run this again.` : report.replaceAll(STAGING, rescued);
  }

  #makeFolder(path: string): void {
    if (path === "." || entryAt(this.#root, path)) return;
    this.#makeFolder(posix.dirname(path));
    fs.mkdirSync(this.#at(path));
    this.#done.push({ path, isFolder: true });
  }

  #temporaryName(): string {
    return `${STAGING}/${++this.#temporaryFiles}`;
  }

  #at(path: string): string {
    return join(this.#root, path);
  }
}

/**
 * With a listener, a signal waits for synchronous code to end, so a run that never pauses finishes first.
 * One that is left open is cleaned up, and the signal then takes its course. Gives a function that ends the watch.
 */
function beforeProcessEnds(cleanUp: () => void): () => void {
  const onSignal = (signal: NodeJS.Signals): void => {
    cleanUp();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  process.on("exit", cleanUp);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return () => {
    process.off("exit", cleanUp);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}

function attempt(what: string, operation: () => void): void {
  try {
    operation();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Could not ${what} (${reasonOf(error)}). Fix that and run this again.`, "", { cause: error });
  }
}

function failureOf(operation: () => void): string | undefined {
  try {
    operation();
    return undefined;
  } catch (error) {
    return reasonOf(error);
  }
}
