// Judging an iteration by the repository. The agent's words prove nothing.
import fs from "node:fs";
import { type AgentResult, storyText } from "./agent.ts";
import { type CheckResult, describeFailure, runChecks } from "./checks.ts";
import { Ending } from "./ending.ts";
import { readText } from "./files.ts";
import { branchTip, changedBetween, descent, hashWork, readTree, type Tree } from "./git.ts";
import { putBack, readGuarded, savedSnapshot } from "./guard.ts";
import { saveWork, undoWork } from "./parking.ts";
import { only } from "./paths.ts";
import { findStory, loadPrd, type Prd, type Story } from "./prd.ts";
import { stopIfSignalled } from "./processes.ts";
import { workList } from "./recovery.ts";
import { type Effort, run } from "./state.ts";
import { warn } from "./terminal.ts";

/** How things stood before the agent ran. */
export interface Attempt {
  prd: Prd;
  story: Story;
  effort: Effort;
  log: string;
  commands: string[];
  timeout: number;
  start: string;
  /** The hash of the uncommitted work. */
  work: string;
}

interface Proof {
  tree: Tree;
  checks: CheckResult[];
  restored: string[];
  leftovers?: string;
}

export interface Verdict extends Proof {
  outcome: string;
  reason: string;
  agent: AgentResult;
  notes?: string;
  commit: string;
  /** Everything committed since the base, and the work alone, committed or not. */
  committed: string[];
  files: string[];
}

const LEFTOVERS_WARNING =
  "What the checks write goes to refs/ralph/leftovers/. Add it to .gitignore, or stop them writing.";
const MEMORY_FILES = ["CLAUDE.md", "AGENTS.md", "GEMINI.md"];

/** A note in a memory file is not a story's work, unless the story names that file. */
function isRealWork(files: string[], story: Story): boolean {
  const names = only("work", files).map((file) => file.slice(file.lastIndexOf("/") + 1));
  return names.some((name) => !MEMORY_FILES.includes(name) || storyText(story).includes(name));
}

/** Git commits only a pointer to a repository inside this one. Unless it is a submodule, its files are in no commit. */
function findNestedRepository(files: string[]): string | undefined {
  return files.find((file) => fs.existsSync(`${file}/.git`) && !readText(".gitmodules").includes(file));
}

function strayed(start: string, tree: Tree): Ending {
  const tip = branchTip();
  if (tip && descent(start, tip)) {
    const next = `If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to ${run.branch}.`;
    return new Ending("strayed", `HEAD left ${run.branch}. The agent started at ${start}.`, next);
  }
  const rescue = tree.head && `git branch rescued-${tree.head.slice(0, 7)} && git stash --include-untracked && `;
  return new Ending(
    "strayed",
    `The history of ${run.branch} was rewritten. The agent started at ${start}.`,
    `Return with: ${rescue}git checkout -B ${run.branch} ${start}\nOr run the loop again, to redo any story that was lost.`,
  );
}

/** The files committed since `start`. Ends the run if HEAD has left the branch or its history. */
function committedSince(start: string, tree: Tree): string[] {
  const files = tree.branch === run.branch ? descent(start, tree.head) : undefined;
  if (!files) throw strayed(start, tree);
  return files;
}

/** Runs the checks on a clean tree, and leaves it clean. */
export async function prove(commands: string[], id: string, before: Tree, limit: number, log: string): Promise<Proof> {
  if (!commands.length) return { tree: before, checks: [], restored: [] };
  const guarded = readGuarded(".");
  const checks = await runChecks(commands, limit, log);
  const proof: Proof = { checks, restored: putBack(guarded, log), tree: readTree() };
  if (committedSince(before.head, proof.tree).length || proof.tree.work.length) {
    const saved = saveWork("leftovers", id, before.head);
    undoWork(saved, `${id} set aside what the checks left`, []);
    if (saved.ref) warn(LEFTOVERS_WARNING);
    Object.assign(proof, { leftovers: saved.ref, tree: readTree() });
  }
  stopIfSignalled();
  return proof;
}

export async function judge(attempt: Attempt, agent: AgentResult): Promise<Verdict> {
  const { prd, story, effort, log, start } = attempt;
  const restored = putBack(savedSnapshot(), log, { prd, id: story.id });
  const tree = readTree();
  const justCommitted = committedSince(start, tree);
  const committed = effort.base === start ? justCommitted : changedBetween(effort.base, tree.head);
  const { status, notes } = findStory(loadPrd(), story.id) as Story;
  const hasWork = isRealWork(committed, story);
  const nested = findNestedRepository(committed);
  const isClaimed = status === "passed" && !tree.work.length && !nested && hasWork;
  const didNothing = agent.failed && !only("work", justCommitted).length && hashWork(tree) === attempt.work;
  const isLockedOut = agent.hasErrorEvent && agent.failure !== undefined;
  const proof = await prove(isClaimed ? attempt.commands : [], story.id, tree, attempt.timeout, log);
  const failedCheck = proof.checks.find((check) => check.exitCode !== 0);

  const rows: [outcome: string, when: unknown, reason: string][] = [
    ["blocked", status === "blocked", "the agent marked it blocked"],
    ["passed", isClaimed && !failedCheck, ""],
    ["rate-limited", agent.failure === "limit", "the agent hit a rate or usage limit"],
    ["agent-error", didNothing || isLockedOut, "the agent ended with an error"],
    ["timeout", agent.timedOut, "the agent ran out of time"],
    ["uncommitted", tree.work.length, "work was left uncommitted"],
    ["uncommitted", nested, `${nested} has a .git of its own, so its files are in no commit`],
    ["no-change", status === "passed" && !hasWork, "it was marked passed with no work behind it"],
    ["checks-failed", failedCheck, failedCheck ? describeFailure(failedCheck) : ""],
    ["unfinished", true, "the agent ended without marking it passed"],
  ];
  const [outcome, , reason] = rows.find(([, when]) => when) as (typeof rows)[number];
  const found = { agent, notes, commit: tree.head, committed, files: workList(committed, tree) };
  return { ...proof, ...found, outcome, reason, restored: [...new Set([...restored, ...proof.restored])] };
}
