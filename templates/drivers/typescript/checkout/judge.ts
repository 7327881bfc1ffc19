// Gathering the facts about an attempt from the repository. The agent's words prove nothing.

import type { AgentResult } from "../../../../helpers/core/agent.ts";
import { blame, type Fault } from "../../../../helpers/core/blame.ts";
import { failedCheck } from "../../../../helpers/core/checks.ts";
import { at } from "../../../../helpers/core/context.ts";
import type { DriversStory } from "../../../../helpers/core/driver-state.ts";
import { Ending } from "../../../../helpers/core/ending.ts";
import { modifiedAt } from "../../../../helpers/core/files.ts";
import type { Change, Tree } from "../../../../helpers/core/git-output.ts";
import { filesOf } from "../../../../helpers/core/git-output.ts";
import { fileList } from "../../../../helpers/core/journal.ts";
import { BRIEF, kindOf, only } from "../../../../helpers/core/paths.ts";
import { findStory } from "../../../../helpers/core/prd.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import type { AttemptFacts } from "../../../../helpers/core/verdict.ts";
import { isReadyForChecks, type Verdict, verdict } from "../../../../helpers/core/verdict.ts";
import {
  holdsOnlySessionFiles,
  isRealWork,
  isSessionFile,
  nameFiles,
  newlyIgnored,
} from "../../../../helpers/core/work.ts";
import { hashWork } from "../core/commits.ts";
import { changesBetween, describeNestedRepository } from "../core/git.ts";
import type { Checkout } from "./checkout.ts";
import { putBack } from "./guard.ts";
import { filesChangedBy } from "./ownership.ts";
import { committedSince, type Proof, prove, setAsideLeftovers } from "./proof.ts";
import { nameHidden, noteAgentsHiddenChanges, warnOfUnpushedSubmodules } from "./unseen.ts";

/** How things stood before the agent ran. */
export interface Attempt {
  prd: Prd;
  story: Story;
  progress: DriversStory;
  log: string;
  commands: string[];
  timeoutSeconds: number;
  before: Tree;
  workHash: string;
}

export interface Judgement extends Verdict, Proof {
  fault?: Fault;
  /** This attempt changed the story's work. */
  advanced: boolean;
  /** The story's notes, as the agent left them. */
  notes?: string;
  commit: string;
  /** The story's work, committed or not. */
  files: string[];
  ignored: string[];
  /** Runtime files that the agent forced into git. */
  toUntrack: string[];
}

/** What the story has changed since its base, without what others have. */
function storyChanges(checkout: Checkout, { progress, before }: Attempt, justCommitted: Change[]): Change[] {
  if (progress.base === before.head) return justCommitted;
  const own = new Set([...filesOf(justCommitted), ...filesChangedBy(checkout, progress.commits ?? [])]);
  return changesBetween(checkout, progress.base, checkout.tree.head).filter(({ file }) => own.has(file));
}

/** A CLI may write its transcript even when it cannot reach its model, so that shows no progress. */
function hasAdvanced(checkout: Checkout, justCommitted: Change[], changedDrafts: boolean): boolean {
  const began = modifiedAt(at(checkout, BRIEF));
  const written = changedDrafts ? checkout.tree.work.filter((file) => modifiedAt(at(checkout, file)) >= began) : [];
  return ![...only("work", filesOf(justCommitted)), ...written].every(isSessionFile);
}

function describeUncommitted(checkout: Checkout, changes: Change[], hidden: string[]): string | undefined {
  const { work } = checkout.tree;
  if (work.length) return `work was left uncommitted: ${nameFiles(work)}`;
  const nested = describeNestedRepository(checkout, changes);
  if (nested || !hidden.length) return nested;
  return `git overlooks changes to ${nameHidden(hidden)} (assume-unchanged, skip-worktree or in a submodule), so they are in no commit`;
}

export async function judge(checkout: Checkout, attempt: Attempt, agent: AgentResult): Promise<Judgement | Ending> {
  const { prd, story, log, before } = attempt;
  const restored = putBack(checkout, checkout.snapshot.read(), log, { backlog: checkout.backlog, prd, story });
  const justCommitted = await committedSince(checkout, before.head);
  if (justCommitted instanceof Ending) return justCommitted;
  const { status, notes } = findStory(checkout.backlog.load(), story.id) ?? story;
  const changes = storyChanges(checkout, attempt, justCommitted);
  const committed = only("work", filesOf(changes));
  const hasWork = isRealWork(committed, story) || attempt.progress.reopened === true;

  const claimed = status === "passed" || status === "blocked";
  const changedDrafts = hashWork(checkout, checkout.tree) !== attempt.workHash;
  const acted = claimed || checkout.tree.head !== before.head || restored.length > 0 || changedDrafts;
  const fault = blame({ ...agent.symptoms, acted, claimed });

  const claimsPass = status === "passed" && hasWork;
  const hasSessionFiles = claimsPass && justCommitted.length > 0 && holdsOnlySessionFiles(checkout, checkout.tree);
  const sessionFiles = hasSessionFiles
    ? setAsideLeftovers(checkout, story.id, "after the agent's last commit")
    : undefined;
  const hidden = noteAgentsHiddenChanges(checkout);
  const uncommitted = describeUncommitted(checkout, changes, claimsPass ? hidden : []);
  const facts: AttemptFacts = { status, fault, timedOut: agent.timedOut, hasWork, uncommitted };
  const found = {
    advanced: hasAdvanced(checkout, justCommitted, changedDrafts),
    commit: checkout.tree.head,
    files: fileList([...committed, ...checkout.tree.work]),
    ignored: fileList(newlyIgnored(checkout, before, checkout.tree)),
    toUntrack: filesOf(justCommitted).filter((file) => kindOf(file) === "runtime"),
  };

  const proof = await prove(
    checkout,
    isReadyForChecks(facts) ? attempt.commands : [],
    story.id,
    attempt.timeoutSeconds,
    log,
  );
  if (proof instanceof Ending) return proof;
  const result = verdict({
    ...facts,
    uncommitted: uncommitted ?? proof.repair,
    failedCheck: failedCheck(proof.checks),
  });
  if (result.outcome === "passed") warnOfUnpushedSubmodules(checkout, changes);
  return {
    ...result,
    ...found,
    fault,
    notes,
    checks: proof.checks,
    restored: [...new Set([...restored, ...proof.restored])],
    leftovers: proof.leftovers ?? sessionFiles,
  };
}
