import type { LoopSettings, Story } from "../backlog/types.ts";

export interface ImportOptions {
  /** The repo's top level. A story's `source` is relative to it. */
  root: string;
  /** What relative paths are resolved against. The default is the working directory. */
  cwd?: string;
  /** The stories already in the backlog. New ones are numbered after them and never repeat them. */
  existing?: readonly Story[];
  /** Files that are about to move, old path to new, both relative to `root`, so that `source` stays true. */
  moved?: Readonly<Record<string, string>>;
  /** The name of the shape to read every file as. The default is the one that fits each best. */
  shape?: string;
  /** What the path `-` reads. */
  standardInput?: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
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

export interface ShapeChoice {
  name: string;
  /** Ends the sentence "A story is …". */
  story: string;
  /** Why it fits the file, or why it does not. */
  reason: string;
  /** How many stories the file has in that shape. */
  count: number;
}

export interface ImportedBacklog {
  /** The new stories only. Empty when every story in the files is already among the existing ones. */
  stories: Story[];
  prefill: Prefill;
  commands: FoundCommands;
  /** What the files say outside their stories, such as the goal and the ground rules, as Markdown. It may be empty. */
  planText: string;
  /** For an import of one file: the shape that it was read as, and then the others that fit it. */
  shapes: ShapeChoice[];
  /** What was understood, dropped and filled in, as lines that are safe to print. */
  account: string;
}
