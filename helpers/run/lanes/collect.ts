// Taking from a lane all that an agent left there: its claim, its notes and its work.

import { existsSync } from "node:fs";
import { isMergeOrRevert } from "../../backlog/merge-or-revert.ts";
import type { Prd, Story } from "../../backlog/types.ts";
import { clearGitLocks } from "../../core/clutter.ts";
import { at } from "../../core/context.ts";
import { parseJson, readText } from "../../core/files.ts";
import type { Tree } from "../../core/git-output.ts";
import { filesOf, joinNul, splitNul } from "../../core/git-output.ts";
import { fileList, unlessEmpty } from "../../core/journal.ts";
import { only, PRD } from "../../core/paths.ts";
import { isStatus } from "../../core/prd.ts";
import type { AttemptFacts } from "../../core/verdict.ts";
import { isReadyForChecks } from "../../core/verdict.ts";
import { holdsOnlySessionFiles, isRealWork, nameFiles, pointersIn } from "../../core/work.ts";
import { readTree } from "../../git/checkout.ts";
import { git, tryGit } from "../../git/client.ts";
import { authorshipOf, commitAs, makeCommit } from "../../git/commits.ts";
import { changedBetween, changesBetween, mergeBase } from "../../git/refs.ts";
import { treeOf } from "../../git/trees.ts";
import { isDependencyFile } from "../../proof/manifests.ts";
import type { Collected } from "../events.ts";
import type { Past } from "../story.ts";
import type { Work } from "../work.ts";
import { treeOfWork } from "../work-commits.ts";
import { agentsIgnoredFiles } from "./ignored-files.ts";
import type { Lane } from "./index.ts";
import { absorbNestedRepositories, keepAsLeftovers, keepStashAndBranches } from "./leftovers.ts";
import { authorshipOfWork } from "./message.ts";
import { neverWorkAmong, newDependencyFolders, treeWithout } from "./never-work.ts";
import { bringProgressHome } from "./progress.ts";
import { overlook } from "./repository.ts";
import { forgetSetup } from "./setup.ts";
import { submodulePaths } from "./source.ts";
import { keepAddedSubmodules, keepSubmoduleCommits, treeWithSubmoduleWork } from "./submodules.ts";
import { bringHome } from "./transfer.ts";

export interface Collection extends Collected, Pick<AttemptFacts, "status" | "hasWork" | "uncommitted"> {
  work: Work;
  tree: Tree;
  /** The agent's new files that git ignores. */
  ignored: string[];
}

export interface Assignment {
  story: Story;
  past: Past;
  /** Where the agent started. It may since have amended, reset or left that commit, which does no harm here. */
  tip: string;
  conflicted?: string[];
}

/** Nothing else is read from the lane's prd.json. */
function readClaim(lane: Lane, story: Story): Pick<Collection, "status" | "note"> {
  const stories = parseJson<Prd>(readText(at(lane, PRD)))?.userStories;
  const claim = Array.isArray(stories) ? stories.find((other) => other?.id === story.id) : undefined;
  const known = new Set((story.notes ?? "").split("\n"));
  const written = typeof claim?.notes === "string" ? claim.notes.split("\n") : [];
  const note = written.filter((line) => !known.has(line)).join("\n");
  return { status: isStatus(claim?.status) ? claim.status : "todo", note: lane.secrets.mask(note.trim()) };
}

/** An edit that git was told to overlook is work like any other. A file that a sparse checkout left out is no deletion. */
async function revealOverlookedEdits(lane: Lane): Promise<void> {
  const entries = splitNul(await git(lane, ["ls-files", "-z", "-v"])).filter((entry) => /^[a-zS]/.test(entry));
  const files = entries.map((entry) => entry.slice(2));
  if (!files.length) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await git(lane, ["update-index", flag, "-z", "--stdin"], joinNul(files));
  await git(lane, ["checkout-index", "-z", "--stdin"], joinNul(files.filter((file) => !existsSync(at(lane, file)))));
}

/** What the agent committed, as one commit on `base`. `leftOut` is what of it is never work. */
async function squash(lane: Lane, id: string, base: string, head: string, leftOut: string[]): Promise<string> {
  const [tree, authorship] = await Promise.all([
    treeWithout(lane, base, head, leftOut).then((kept) => treeOfWork(lane, base, kept)),
    authorshipOfWork(lane, base, head, id),
  ]);
  return commitAs(lane, base, tree, authorship);
}

/** All the work on disk, as one commit on `base`. Nothing if that is what was committed. */
async function commitDraft(lane: Lane, { base, commit }: Work, id: string): Promise<string | undefined> {
  const onDisk = await treeWithSubmoduleWork(lane, id);
  const foreign = await neverWorkAmong(lane, base, await changesBetween(lane, base, onDisk));
  const tree = await treeOfWork(lane, base, await treeWithout(lane, base, onDisk, foreign));
  if (tree === (await treeOf(lane, commit))) return undefined;
  const own = { message: `chore(ralph): bring back the work of ${id}\n`, env: {} };
  return commitAs(lane, base, tree, commit === base ? own : await authorshipOf(lane, commit));
}

async function describeUncommitted(
  lane: Lane,
  { commit, draft }: Work,
  conflicted: string[],
): Promise<string | undefined> {
  if (draft) return `work was left uncommitted: ${nameFiles(await changedBetween(lane, commit, draft))}`;
  if (!conflicted.length) return undefined;
  const paths = conflicted.map((file) => `:(literal)${file}`);
  const found = await tryGit(lane, ["grep", "-lzE", "^(<<<<<<<|>>>>>>>) ", commit, "--", ...paths]);
  const unresolved = splitNul(found.out).map((entry) => entry.slice(commit.length + 1));
  return unresolved.length ? `conflict markers are left in ${nameFiles(unresolved)}` : undefined;
}

/** What an agent CLI wrote about its session as it ended is no reason to fail the attempt. */
async function setAsideSessionFiles(
  lane: Lane,
  { base, commit, draft = commit }: Work,
  id: string,
  files: string[],
): Promise<string> {
  const leftovers = await makeCommit(lane, commit, await treeOf(lane, draft), `bring back what ${id} left uncommitted`);
  const ref = await keepAsLeftovers(lane, id, leftovers, base);
  lane.terminal.print(
    `  Changed after the agent's last commit, and set aside at ${ref}: ${nameFiles(files)}`,
    "yellow",
  );
  return ref;
}

/** The lane's repository must be whole. Afterwards the user's has all of the work, though under no ref yet. */
export async function collect(lane: Lane, { story, past, tip, conflicted = [] }: Assignment): Promise<Collection> {
  const { id } = story;
  await clearGitLocks(lane);
  bringProgressHome(lane);
  await revealOverlookedEdits(lane);

  let tree = await readTree(lane);
  const head = tree.head || tip;
  const base = (await mergeBase(lane, tip, head)) || tip;
  const changes = await changesBetween(lane, base, head);
  const submodules = await submodulePaths(lane);
  for (const sentence of await keepSubmoduleCommits(lane, id)) lane.terminal.warn(sentence);
  await keepAddedSubmodules(lane, submodules, id);
  await keepStashAndBranches(lane, id, head, base);

  const nested = pointersIn(changes).filter((path) => !submodules.includes(path));
  const installed = await newDependencyFolders(lane, base, tree.untracked);
  overlook(lane, installed);
  if ((await absorbNestedRepositories(lane, tree, nested)) || installed.length) tree = await readTree(lane);

  const foreign = await neverWorkAmong(lane, base, changes);
  if (foreign.length)
    lane.terminal.print(
      `  Left out, as a copied file, a dependency or a link that leaves the repo: ${nameFiles(foreign)}`,
      "yellow",
    );
  const leftOut = new Set([...nested, ...foreign]);
  const committedFiles = only("work", filesOf(changes)).filter((file) => !leftOut.has(file));
  const work: Work = { base, commit: committedFiles.length ? await squash(lane, id, base, head, [...leftOut]) : base };
  if (tree.work.length || tree.untidySubmodules.length) work.draft = await commitDraft(lane, work, id);

  const { status, note } = readClaim(lane, story);
  const hasWork = isRealWork(committedFiles, story) || past.reopened === true || isMergeOrRevert(story);
  let leftovers: string | undefined;
  if (work.draft && status === "passed" && hasWork && holdsOnlySessionFiles(lane, tree)) {
    leftovers = await setAsideSessionFiles(lane, work, id, tree.work);
    work.draft = undefined;
  }
  await bringHome(lane, [work.commit, work.draft ?? base], [base]);

  const changed = work.draft ? await changedBetween(lane, base, work.draft) : committedFiles;
  if (changed.some(isDependencyFile)) forgetSetup(lane);
  const files = fileList(changed);
  const uncommitted = await describeUncommitted(lane, work, conflicted);
  return {
    work: { ...work, files, conflicted: uncommitted ? unlessEmpty(conflicted) : undefined },
    isClaimed: isReadyForChecks({ status, hasWork, uncommitted, timedOut: false }),
    facts: { base, commit: work.commit, files, leftovers },
    ignored: await agentsIgnoredFiles(lane, tree.ignored),
    ...{ status, note, hasWork, uncommitted, tree },
  };
}
