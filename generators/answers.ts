// What the prompts give and the actions take. It is plain data, and each answer is named as its flag is.
import type { Feature, LoopSettings, ReviewMode, TypedStory } from "../helpers/backlog/types.ts";
import type { RuntimeName } from "../helpers/runtimes/index.ts";
import type { Method } from "../helpers/scaffold/prompt/settings.ts";
import type { InteractiveTerminal } from "../helpers/terminal/terminal.ts";

/** A title, and any other field of a story in prd.json. */
export type StoryAnswer = TypedStory;

/** One for each row in ralph/questions.ts. */
export interface Settings {
  /** A preset's name, or `custom`. */
  agent?: string;
  agentCommand?: string;
  runtime?: RuntimeName;
  description?: string;
  audience?: string;
  checks?: string[];
  branch?: string;
  project?: string;
  method?: Method;
  roles?: boolean;
  maxIterations?: number;
  budgetUsd?: number;
  budgetTokens?: number;
  jobs?: number;
  review?: ReviewMode;
  /** Names of presets. */
  reviewer?: string;
  fallbacks?: string[];
}

export interface AmendAnswers {
  stories?: StoryAnswer[];
  /** What the stories are for. An amend adds it to the backlog's. */
  feature?: Feature;
  /** Files or folders to import. Their stories come before `stories`. */
  from?: string | string[];
  shape?: string;
  planText?: boolean;
  adoptCommands?: boolean;
  dest?: string;
  yes?: boolean;
  dryRun?: boolean;
  /** Set by the prompts once the draft is approved. Without it, the actions take the defaults of `--yes`. */
  approval?: Approval;
  /** Set by the prompts when there is nothing to write: after help, a dry run or Ctrl-C. */
  finished?: boolean;
}

export interface RalphAnswers extends AmendAnswers, Settings {
  /** Settings under `loop` in prd.json that have no answer of their own. */
  loop?: LoopSettings;
  /** Set by an import: the plan's own text, for .ralph/rules.md. */
  importedRules?: string;
  /** Set by the interview: the branch that the feature sets out from, unless that is the default one. */
  baseBranch?: string;
  onConflict?: "amend" | "overwrite" | "import" | "cancel";
  force?: boolean;
  amend?: boolean;
  rebuildMeta?: boolean;
  next?: boolean;
}

export interface Approval {
  /** When the repo was read, and what its files were then. The actions refuse to write over a later change. */
  time: string;
  hashes: Record<string, string>;
  /** Whether a question was really asked. */
  interviewed: boolean;
  /** The command that gives the same answers with no questions. */
  repeatCommand?: string;
}

/** What `nodePlop` and `plop.load` may be configured with. */
export interface PackConfig {
  destBasePath?: string;
  force?: boolean;
  /** Where the generators print and ask, in place of the process's own terminal. */
  terminal?: InteractiveTerminal;
}
