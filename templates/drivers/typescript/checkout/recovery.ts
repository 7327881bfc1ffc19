// An iteration is opened on disk before anything untrusted runs, so whoever comes next can close it.

import fs from "node:fs";
import { at } from "../../../../helpers/core/context.ts";
import type { DriversStory, State, Unproven } from "../../../../helpers/core/driver-state.ts";
import { link, makeRunsFolder, parseJson, readText, remove } from "../../../../helpers/core/files.ts";
import { splitLines } from "../../../../helpers/core/git-output.ts";
import { fileList, record, unlessEmpty } from "../../../../helpers/core/journal.ts";
import { COMMIT_FAILURE, JOURNAL, only, PRD } from "../../../../helpers/core/paths.ts";
import { findStory } from "../../../../helpers/core/prd.ts";
import { secondsSince } from "../../../../helpers/core/text.ts";
import type { Prd } from "../../../../helpers/core/types.ts";
import { commitFiles, hashWork, restoreFrom, treeWith } from "../core/commits.ts";
import { changedBetween, git, isAncestor, resolveCommit, tryGit } from "../core/git.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { changedSince, putBack, readGuarded } from "./guard.ts";
import { storyCommits } from "./ownership.ts";
import { noteAgentsHiddenChanges } from "./unseen.ts";

/** Why an open iteration is closed without a verdict: this run ends, or an earlier one died. */
export type Abandonment = "ending" | "crashed" | "lock-removed";

/** With no attempt, only the checks are about to run. */
export function openIteration(checkout: Checkout, story: DriversStory, log: string, attempt?: number): void {
  makeRunsFolder(checkout.root);
  fs.appendFileSync(at(checkout, log), "");
  link(at(checkout, log), `${checkout.stateFolder}/log`);
  checkout.snapshot.write(readGuarded(checkout.root));
  checkout.state.save({ story, open: { head: checkout.tree.head, run: checkout.runId, log, attempt } });
}

export function closeIteration(checkout: Checkout, changes: State = {}): void {
  const { tree } = checkout;
  if (!tree.work.length) remove(at(checkout, COMMIT_FAILURE));
  checkout.state.save({ open: undefined, left: { head: tree.head, work: hashWork(checkout, tree) }, ...changes });
}

/** Commits the control files, and any runtime files out of git, and notes the new HEAD. */
export function commitControlFiles(checkout: Checkout, subject: string, runtimeFiles: string[] = []): void {
  const { tree } = checkout;
  const head = commitFiles(checkout, tree.head, [...tree.control, ...runtimeFiles], subject);
  checkout.tree = { ...tree, head, control: [] };
}

/** State from before the story's commits were listed gets its list. */
export function upgradeState(checkout: Checkout): void {
  const { story, open, left } = checkout.state.current;
  if (!story || story.commits) return;
  const range = `${story.floor ?? story.base}..${open?.head ?? left?.head ?? story.base}`;
  const commits = splitLines(tryGit(checkout, ["rev-list", "--first-parent", "--no-merges", range, "--"]).out);
  checkout.state.save({ story: { ...story, floor: undefined, commits } });
}

/** If a person has removed a crashed run's lock, the control files may hold their changes, and are left alone. */
function restoreControlFiles(checkout: Checkout, how: Abandonment, log: string): string[] {
  const snapshot = checkout.snapshot.read();
  if (how !== "lock-removed") return putBack(checkout, snapshot, log);
  const changed = changedSince(snapshot, readGuarded(checkout.root));
  if (changed.length) {
    const cause = `A run crashed, and its lock was removed. Since its agent started, ${changed.join(", ")} changed.`;
    checkout.terminal.warn(`${cause} Only what that agent committed is put back, so check the rest.`);
  }
  return [];
}

/** Closes an open iteration without judging it: the claim is withdrawn and the work stays. */
export function abandonIteration(checkout: Checkout, how: Abandonment): void {
  const { open, story } = checkout.state.current;
  if (!open || !story) return;
  const restored = restoreControlFiles(checkout, how, open.log);
  const found = lookAtTree(checkout);
  if (open.attempt) noteAgentsHiddenChanges(checkout);
  const strayed = found.branch !== checkout.branch || !isAncestor(checkout, open.head, found.head);
  const canCommit = !strayed && how !== "lock-removed";
  if (canCommit && open.attempt) {
    checkout.backlog.setStatus(story.id, "in_progress");
    lookAtTree(checkout);
    commitControlFiles(checkout, `record ${story.id} as interrupted`);
  }

  const tip = resolveCommit(checkout, `refs/heads/${checkout.branch}`);
  const commits = tip && open.attempt ? storyCommits(checkout, checkout.identity, story.id, open.head, tip) : [];
  // After a crash, a repo that is off the branch has most likely been used by a person, so no work is the loop's.
  const work = strayed && how !== "ending" ? "" : hashWork(checkout, checkout.tree);
  const unprovenTip = (how === "lock-removed" ? commits[0] : tip) || open.head;
  closeIteration(checkout, {
    story: { ...story, commits: [...commits, ...(story.commits ?? [])] },
    left: { head: isAncestor(checkout, open.head, tip) ? tip : open.head, work },
    unproven: canCommit ? undefined : { start: open.head, tip: unprovenTip },
  });
  if (!open.attempt) return;

  const committed = strayed ? [] : only("work", changedBetween(checkout, story.base, found.head));
  record(checkout, "iteration", {
    run: open.run,
    story: story.id,
    title: story.title,
    attempt: open.attempt,
    outcome: strayed ? "strayed" : "interrupted",
    seconds: checkout.iteration && secondsSince(checkout.iteration.began),
    base: story.base,
    commit: found.head || undefined,
    files: fileList([...committed, ...found.work]),
    checks: [],
    log: open.log,
    usage: checkout.iteration?.usage,
    restored: unlessEmpty(restored),
  });
}

/** The ids of the stories that passed at a commit which the branch has since lost. */
function passedOnLostCommits(checkout: Checkout, start: string): string[] {
  const lost = new Set(splitLines(git(checkout, ["rev-list", start, "--not", "HEAD"])));
  return splitLines(readText(at(checkout, JOURNAL))).flatMap((line) => {
    const { outcome, commit = "", story = "" } = parseJson<Record<string, string>>(line) ?? {};
    return outcome === "passed" && lost.has(commit) ? [story] : [];
  });
}

/** Takes back what an unjudged iteration left on the branch, and keeps what a person has changed since. */
export function withdraw(checkout: Checkout, { start, tip }: Unproven): void {
  const { backlog, terminal } = checkout;
  const { head, control } = lookAtTree(checkout);
  const edited = changedBetween(checkout, tip, treeWith(checkout, head, control));
  const files = only("control", changedBetween(checkout, start, tip)).filter((file) => !edited.includes(file));
  restoreFrom(checkout, start, files);
  if (files.length) terminal.warn(`Put back ${files.join(", ")}, from before an iteration that was never judged.`);

  const before = parseJson<Prd>(tryGit(checkout, ["cat-file", "blob", `${start}:${PRD}`]).out);
  if (!before) return;
  const lost = head ? passedOnLostCommits(checkout, start) : [];
  for (const { id, title, status } of backlog.load().userStories) {
    const earlier = status === "passed" ? findStory(before, id) : undefined;
    if (earlier?.title !== title || (earlier.status === "passed" && !lost.includes(id))) continue;
    backlog.setStatus(id, "todo");
    const why = lost.includes(id) ? "at a commit that the branch has lost" : "in an iteration that was never judged";
    terminal.warn(`${id} was marked passed ${why}, so it is todo again.`);
  }
}
