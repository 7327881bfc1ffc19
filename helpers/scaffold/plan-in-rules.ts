// An imported plan's own text reaches every agent through .ralph/rules.md. It is marked there, since it belongs to one
// feature, while all else in that file is the user's and stays.

import { RULES } from "../core/paths.ts";
import { type Removal, type Write, writeOf } from "../files/changes.ts";
import { entryAt } from "../files/read.ts";
import type { RepoSnapshot } from "./inspect.ts";

const START =
  "<!-- The plan of this feature. The next feature drops it, so write lasting rules outside these marks. -->";
const END = "<!-- End of the plan. -->";
/** Greedy, since the plan may quote the closing mark. */
const MARKED_PLAN = /^<!-- The plan of this feature\..*^<!-- End of the plan\. -->(?:\r?\n)?/ms;

export function withoutPlan(rules: string): string {
  return rules.replace(MARKED_PLAN, "");
}

/** A link leads to a file of the user's, such as AGENTS.md, which no generator changes. */
export function hasPlanInRules({ root, files }: RepoSnapshot): boolean {
  return MARKED_PLAN.test(String(files.get(RULES) ?? "")) && !entryAt(root, RULES)?.isSymbolicLink();
}

/** A rules.md that no import wrote is the user's alone. */
export function canPutPlanInRules(repo: RepoSnapshot): boolean {
  return hasPlanInRules(repo) || !(repo.files.get(RULES) || entryAt(repo.root, RULES)?.isSymbolicLink());
}

/** The changes that put a new feature's plan, if it has one, in the place of the last. */
export function replacePlanInRules(repo: RepoSnapshot, planText = ""): { removals: Removal[]; writes: Write[] } {
  if (!planText && !hasPlanInRules(repo)) return { removals: [], writes: [] };
  const plan = planText && `${START}\n\n${planText.trimEnd()}\n\n${END}\n`;
  // Latin-1 keeps every byte of the user's part, whatever its encoding.
  const own = Buffer.from(withoutPlan(repo.files.get(RULES)?.toString("latin1") ?? ""), "latin1");
  if (!plan && !String(own).trim()) return { removals: [{ kind: "delete", path: RULES }], writes: [] };
  const content = Buffer.concat([Buffer.from(plan), own]);
  return { removals: [], writes: [writeOf(repo.files, RULES, content)] };
}
