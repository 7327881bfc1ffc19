import type { LoopSettings, Story } from "../prd/types.ts";

export interface ImportOptions {
  /** The repo's top level. A story's `source` is relative to it. */
  root: string;
  /** What relative paths are resolved against. The default is the working directory. */
  cwd?: string;
  /** The stories already in the backlog. New ones are numbered after them and never repeat them. */
  existing?: readonly Story[];
  /** Files that are about to move, old path to new, both relative to `root`, so that `source` stays true. */
  moved?: Readonly<Record<string, string>>;
}

/** Defaults for the questions. Each is set only where a file gave a usable value. */
export interface Prefill {
  project?: string;
  description?: string;
  branchName?: string;
  loop?: LoopSettings;
}

/** One-line commands that the files hold. They are code from a file, so no story carries them yet. */
export interface FoundCommands {
  project: string[];
  /** By the new story id. */
  byStory: Record<string, string[]>;
}

export interface ImportedBacklog {
  /** The new stories only. Empty when every story in the files is already among the existing ones. */
  stories: Story[];
  prefill: Prefill;
  commands: FoundCommands;
  /** What was understood, dropped and filled in, as lines that are safe to print. */
  account: string;
}
