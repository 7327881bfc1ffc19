// Gathering the facts about an attempt from the repository. The agent's words prove nothing.
import type { AgentResult } from "../core/agent.ts";
import { blame, type Fault } from "../core/blame.ts";
import { failedCheck } from "../core/checks.ts";
import { hashWork } from "../core/commits.ts";
import { at, type Repo } from "../core/context.ts";
import { Ending } from "../core/ending.ts";
import { modifiedAt } from "../core/files.ts";
import { type Change, changesBetween, filesOf, inGitFolder, type Tree } from "../core/git.ts";
import { fileList } from "../core/journal.ts";
import { BRIEF, kindOf, only } from "../core/paths.ts";
import { findStory } from "../core/prd.ts";
import type { Prd, Story } from "../core/types.ts";
import { type Facts, isReadyForChecks, type Verdict, verdict } from "../core/verdict.ts";
import { describeNestedRepository, isRealWork, isSessionFile, nameFiles } from "../core/work.ts";
import type { Checkout } from "./checkout.ts";
import { putBack } from "./guard.ts";
import { filesChangedBy } from "./ownership.ts";
import { committedSince, type Proof, prove, setAsideLeftovers } from "./proof.ts";
import type { StoryState } from "./state.ts";
import { nameHidden, newlyIgnored, noteAgentsHiddenChanges, warnOfUnpushedSubmodules } from "./unseen.ts";

/** How things stood before the agent ran. */
export interface Attempt {
  prd: Prd;
  story: Story;
  progress: StoryState;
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

/** A CLI may write these as it exits, when the model has no chance left to commit them. */
export function holdsOnlySessionFiles(repo: Repo, { work }: Tree): boolean {
  const lastCommit = modifiedAt(inGitFolder(repo, "COMMIT_EDITMSG"));
  return work.length > 0 && work.every((file) => isSessionFile(file) && modifiedAt(at(repo, file)) >= lastCommit);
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
  const facts: Facts = { status, fault, timedOut: agent.timedOut, hasWork, uncommitted };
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
  const result = verdict({ ...facts, failedCheck: failedCheck(proof.checks) });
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
