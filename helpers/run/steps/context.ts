import type { Context } from "../../core/context.ts";
import type { Lanes } from "../lanes/index.ts";
import type { RunFlags } from "../settings.ts";

/** What every step of one run works with. */
export interface StepContext {
  /** The user's checkout. */
  home: Context;
  lanes: Lanes;
  flags: RunFlags;
  /** The name under which the user commits. */
  committer: string;
  signsCommits: boolean;
}
