// An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.
import fs from "node:fs";
import { link, makeRunsFolder, parseJson, remove } from "./files.ts";
import { changedBetween, commitFiles, descent, hashWork, readTree, type Tree, tryGit } from "./git.ts";
import { putBack, savedSnapshot, takeSnapshot } from "./guard.ts";
import { record } from "./journal.ts";
import { lock } from "./lock.ts";
import { COMMIT_FAILURE, only, PRD } from "./paths.ts";
import { findStory, loadPrd, type Prd, setStatus } from "./prd.ts";
import { type Effort, run, type State, saveState } from "./state.ts";
import { warn } from "./terminal.ts";

/** With no attempt, only the checks are about to run. */
export function openIteration(story: Effort, head: string, log: string, attempt?: number): void {
  makeRunsFolder();
  fs.writeFileSync(log, "");
  link(log, `${run.stateFolder}/log`);
  takeSnapshot();
  const owner = { pid: lock.pid, started: lock.started };
  saveState({ story, open: { branch: run.branch, head, owner, run: run.id, log, attempt } });
}

export function closeIteration(tree: Tree, changes: State = {}): void {
  if (!tree.work.length) remove(COMMIT_FAILURE);
  saveState({ open: undefined, left: { head: tree.head, work: hashWork(tree) }, ...changes });
}

/** Work since the base, committed or not, as the journal lists it. */
export function workList(committed: string[], tree: Tree): string[] {
  return [...new Set([...only("work", committed), ...tree.work])].sort().slice(0, 200);
}

/**
 * Closes an open iteration without judging it: the claim is withdrawn and the work stays.
 * If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone.
 */
export function abandonIteration(how: "ending" | "crashed" | "lock-removed", fields: object = {}): void {
  const { open, story } = run.state;
  if (!open || !story) return;
  run.branch = open.branch;
  const restored = how === "lock-removed" ? [] : putBack(savedSnapshot(), open.log);
  let tree = readTree();
  const strayed = tree.branch !== run.branch || !descent(open.head, tree.head);
  const commit = tree.head || undefined;
  const files = workList(strayed ? [] : changedBetween(story.base, tree.head), tree);
  const canCommit = !strayed && how !== "lock-removed";
  // Nobody saw who made the commits after a crash, so parking must leave them.
  const floor = how !== "ending" && !strayed && tree.head !== open.head ? tree.head : story.floor;
  if (canCommit && open.attempt) {
    setStatus(story.id, "in_progress");
    tree = { ...tree, head: commitFiles(tree.head, readTree().control, `${story.id} interrupted`) };
  }
  const head = tryGit(["rev-parse", "--verify", `refs/heads/${run.branch}`]).out;
  const left = { head, work: hashWork(tree) };
  closeIteration(tree, { story: { ...story, floor }, left, unproven: canCommit ? undefined : run.branch });
  if (!open.attempt) return;
  const { attempt, log } = open;
  const facts = { story: story.id, title: story.title, attempt, outcome: strayed ? "strayed" : "interrupted" };
  const evidence = {
    base: story.base,
    commit,
    files,
    checks: [],
    log,
    restored: restored.length ? restored : undefined,
  };
  record("iteration", { run: open.run, ...facts, ...evidence, ...fields });
}

/** Takes back every pass that was claimed after the snapshot, where the files cannot simply be put back. */
export function withdrawClaims(): void {
  const before = parseJson<Prd>(savedSnapshot().get(PRD)?.bytes.toString() ?? "");
  for (const { id, title, status } of before ? loadPrd().userStories : []) {
    const earlier = status === "passed" ? findStory(before as Prd, id) : undefined;
    if (earlier?.title !== title || earlier.status === "passed") continue;
    setStatus(id, "todo");
    warn(`${id} was marked passed in an iteration that was never judged, so it is todo again.`);
  }
}
