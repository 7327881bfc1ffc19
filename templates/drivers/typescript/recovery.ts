// An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.
import fs from "node:fs";
import { link, makeRunsFolder, parseJson, readText, remove } from "./files.ts";
import {
  branchTip,
  changedBetween,
  commitFiles,
  descent,
  git,
  hashWork,
  readTree,
  restoreFrom,
  type Tree,
  treeWith,
  tryGit,
} from "./git.ts";
import { putBack, savedSnapshot, takeSnapshot } from "./guard.ts";
import { record } from "./journal.ts";
import { COMMIT_FAILURE, JOURNAL, only, PRD } from "./paths.ts";
import { findStory, loadPrd, type Prd, setStatus } from "./prd.ts";
import { type Effort, run, type State, saveState, type Unproven } from "./state.ts";
import { warn } from "./terminal.ts";

/** With no attempt, only the checks are about to run. */
export function openIteration(story: Effort, head: string, log: string, attempt?: number): void {
  makeRunsFolder();
  fs.writeFileSync(log, "");
  link(log, `${run.stateFolder}/log`);
  takeSnapshot();
  saveState({ story, open: { head, run: run.id, log, attempt } });
}

export function closeIteration(tree: Tree, changes: State = {}): void {
  if (!tree.work.length) remove(COMMIT_FAILURE);
  saveState({ open: undefined, left: { head: tree.head, work: hashWork(tree) }, ...changes });
}

/** Work since the base, committed or not, as the journal lists it. */
export function workList(committed: string[], tree: Tree): string[] {
  return [...new Set([...only("work", committed), ...tree.work])].sort().slice(0, 200);
}

/** Nobody saw who made the commits after a crash. One that is not named as the story's may be the user's. */
function lastForeignCommit(start: string, id: string): string {
  return git(["rev-list", "-1", "--invert-grep", "-E", `--grep=^[^ ]+: ${id}( |$)`, `${start}..HEAD`]);
}

/**
 * Closes an open iteration without judging it: the claim is withdrawn and the work stays.
 * If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone.
 */
export function abandonIteration(how: "ending" | "crashed" | "lock-removed", fields: object = {}): void {
  const { open, story, branch } = run.state;
  if (!open || !story || !branch) return;
  run.branch = branch;
  const restored = how === "lock-removed" ? [] : putBack(savedSnapshot(), open.log);
  let tree = readTree();
  const strayed = tree.branch !== run.branch || !descent(open.head, tree.head);
  const commit = tree.head || undefined;
  const files = workList(strayed ? [] : changedBetween(story.base, tree.head), tree);
  const canCommit = !strayed && how !== "lock-removed";
  const floor = (how !== "ending" && !strayed && lastForeignCommit(open.head, story.id)) || story.floor;
  if (canCommit && open.attempt) {
    setStatus(story.id, "in_progress");
    tree = { ...tree, head: commitFiles(tree.head, readTree().control, `${story.id} interrupted`) };
  }
  const tip = branchTip();
  // After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
  const left = strayed && how !== "ending" ? { head: open.head, work: "" } : { head: tip, work: hashWork(tree) };
  const unproven = canCommit ? undefined : { start: open.head, tip: (how !== "lock-removed" && tip) || open.head };
  closeIteration(tree, { story: { ...story, floor }, left, unproven });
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

/** The ids of the stories that passed at a commit which the branch has since lost. */
function passedOnLostCommits(start: string): string[] {
  const lost = new Set(git(["rev-list", start, "--not", "HEAD"]).split("\n"));
  const events = readText(JOURNAL)
    .split("\n")
    .map((line) => parseJson<Record<string, string>>(line));
  return events.flatMap(
    (event) => (event?.outcome === "passed" && event.commit && lost.has(event.commit) && event.story) || [],
  );
}

/** Takes back what an unjudged iteration left on the branch, and keeps what a person has changed since. */
export function withdraw({ start, tip }: Unproven): void {
  const { head, control } = readTree();
  const edited = changedBetween(tip, treeWith(head, control));
  const files = only("control", changedBetween(start, tip)).filter((file) => !edited.includes(file));
  restoreFrom(start, files);
  if (files.length) warn(`Put back ${files.join(", ")}, from before an iteration that was never judged.`);

  const before = parseJson<Prd>(tryGit(["cat-file", "blob", `${start}:${PRD}`]).out);
  const lost = head ? passedOnLostCommits(start) : [];
  for (const { id, title, status } of before ? loadPrd().userStories : []) {
    const earlier = status === "passed" ? findStory(before as Prd, id) : undefined;
    if (earlier?.title !== title || (earlier.status === "passed" && !lost.includes(id))) continue;
    setStatus(id, "todo");
    const why = lost.includes(id) ? "at a commit that the branch has lost" : "in an iteration that was never judged";
    warn(`${id} was marked passed ${why}, so it is todo again.`);
  }
}
