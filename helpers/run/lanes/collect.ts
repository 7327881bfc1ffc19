// Taking from a lane all that an agent left there: its claim, its notes and its work.

import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import fs from "fs-extra";
import type { Prd, Story } from "../../backlog/types.ts";
import { clearGitLocks, exclude } from "../../core/clutter.ts";
import { at } from "../../core/context.ts";
import { parseJson, readText } from "../../core/files.ts";
import type { Tree } from "../../core/git-output.ts";
import { filesOf, joinNul, splitLines, splitNul } from "../../core/git-output.ts";
import { fileList, unlessEmpty } from "../../core/journal.ts";
import { only, PRD, WORK_PATHS } from "../../core/paths.ts";
import { isStatus } from "../../core/prd.ts";
import type { AttemptFacts } from "../../core/verdict.ts";
import { isReadyForChecks } from "../../core/verdict.ts";
import { holdsOnlySessionFiles, isRealWork, nameFiles, namesStory, pointersIn } from "../../core/work.ts";
import { readTree } from "../../git/checkout.ts";
import { git, tryGit } from "../../git/client.ts";
import { authorshipOf, commitAs, makeCommit } from "../../git/commits.ts";
import { changedBetween, changesBetween, mergeBase, updateRefs } from "../../git/refs.ts";
import { editTree, treeOf, treeOnDisk, unstageFiles } from "../../git/trees.ts";
import { isDependencyFile } from "../../proof/manifests.ts";
import type { Collected } from "../events.ts";
import type { Past } from "../story.ts";
import type { Work } from "../work.ts";
import { treeOfWork } from "../work-commits.ts";
import type { Lane } from "./index.ts";
import { bringProgressHome } from "./progress.ts";
import { forgetSetup } from "./setup.ts";
import { keepSubmoduleCommits, submodulesOf } from "./submodules.ts";
import { repairWorktree } from "./worktree.ts";

export interface Collection extends Collected, Pick<AttemptFacts, "status" | "hasWork" | "uncommitted"> {
  work: Work;
  tree: Tree;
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
  return { status: isStatus(claim?.status) ? claim.status : "todo", note: note.trim() };
}

/** An edit that git was told to overlook is work like any other. */
async function revealOverlookedEdits(lane: Lane): Promise<void> {
  const entries = splitNul(await git(lane, ["ls-files", "-z", "-v"])).filter((entry) => /^[a-zS]/.test(entry));
  const files = entries.map((entry) => entry.slice(2)).filter((file) => existsSync(at(lane, file)));
  if (!files.length) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    await git(lane, ["update-index", flag, "-z", "--stdin"], joinNul(files));
}

/** Git would save only a pointer to a repository inside the lane. With its .git moved aside, its files are plain work. */
async function absorbNestedRepositories(lane: Lane, tree: Tree, pointers: string[]): Promise<boolean> {
  const folders = [...tree.untracked.filter((file) => file.endsWith("/")), ...pointers.map((path) => `${path}/`)];
  for (const folder of folders) {
    const gitPath = at(lane, `${folder}.git`);
    if (!existsSync(gitPath)) continue;
    if (statSync(gitPath).isFile()) exclude(lane, [folder], "another worktree");
    else {
      const keptAt = join(dirname(lane.root), `nested-${Date.now()}`, folder, ".git");
      await fs.move(gitPath, keptAt);
      lane.terminal.warn(
        `${folder} was a repository of its own. Its files are now plain work, and its history is in ${keptAt}`,
      );
    }
  }
  await unstageFiles(lane, pointers);
  return folders.length > 0;
}

/** The first of the agent's commits that names the story speaks for all of them. If none does, the last. */
async function leadingCommit(lane: Lane, base: string, head: string, id: string): Promise<string> {
  const log = ["log", "--reverse", "--no-show-signature", "--format=%H %s", `${base}..${head}`, "--", ...WORK_PATHS];
  const commits = splitLines(await git(lane, log)).map((line) => /^(\w+) (.*)/.exec(line) ?? []);
  return (commits.find(([, , subject = ""]) => namesStory(subject, id)) ?? commits.at(-1))?.[1] ?? head;
}

async function describeUncommitted(
  lane: Lane,
  tree: Tree,
  commit: string,
  conflicted: string[],
): Promise<string | undefined> {
  const loose = [...tree.work, ...tree.untidySubmodules];
  if (loose.length) return `work was left uncommitted: ${nameFiles(loose)}`;
  if (!conflicted.length) return undefined;
  const search = [
    "grep",
    "-lzE",
    "^(<<<<<<<|>>>>>>>) ",
    commit,
    "--",
    ...conflicted.map((file) => `:(literal)${file}`),
  ];
  const unresolved = splitNul((await tryGit(lane, search)).out).map((entry) => entry.slice(commit.length + 1));
  return unresolved.length ? `conflict markers are left in ${nameFiles(unresolved)}` : undefined;
}

/** All the work on disk, as one commit on `base`. Nothing if that is what was committed. */
async function commitDraft(lane: Lane, { base, commit }: Work, id: string): Promise<string | undefined> {
  const tree = await treeOfWork(lane, base, await treeOnDisk(lane));
  if (tree === (await treeOf(lane, commit))) return undefined;
  const own = { message: `chore(ralph): bring back the work of ${id}\n`, env: {} };
  return commitAs(lane, base, tree, commit === base ? own : await authorshipOf(lane, commit));
}

/** What an agent CLI wrote about its session as it ended is no reason to fail the attempt. */
async function setAsideLeftovers(
  lane: Lane,
  commit: string,
  draft: string,
  id: string,
  files: string[],
): Promise<string> {
  const leftovers = await makeCommit(lane, commit, await treeOf(lane, draft), `bring back what ${id} left uncommitted`);
  const ref = `refs/ralph/leftovers/${id}-${leftovers.slice(0, 7)}`;
  await updateRefs(lane, [[ref, leftovers]]);
  lane.terminal.print(
    `  Changed after the agent's last commit, and set aside at ${ref}: ${nameFiles(files)}`,
    "yellow",
  );
  return ref;
}

export async function collect(lane: Lane, { story, past, tip, conflicted = [] }: Assignment): Promise<Collection> {
  await repairWorktree(lane);
  await clearGitLocks(lane);
  bringProgressHome(lane);
  await revealOverlookedEdits(lane);

  let tree = await readTree(lane);
  const head = tree.head || tip;
  const base = (await mergeBase(lane, tip, head)) || tip;
  const changes = await changesBetween(lane, base, head);
  const submodules = (await submodulesOf(lane)).map(([, path]) => path);
  const nested = pointersIn(changes).filter((path) => !submodules.includes(path));
  await keepSubmoduleCommits(
    lane,
    pointersIn(changes).filter((path) => submodules.includes(path)),
    story.id,
  );
  if (await absorbNestedRepositories(lane, tree, nested)) tree = await readTree(lane);

  const committedFiles = only("work", filesOf(changes)).filter((file) => !nested.includes(file));
  let commit = base;
  if (committedFiles.length) {
    const committed = nested.length ? await editTree(lane, head, (scratch) => unstageFiles(scratch, nested)) : head;
    const authorship = await authorshipOf(lane, await leadingCommit(lane, base, head, story.id));
    commit = await commitAs(lane, base, await treeOfWork(lane, base, committed), authorship);
  }

  const { status, note } = readClaim(lane, story);
  const hasWork = isRealWork(committedFiles, story) || past.reopened === true;
  let draft = tree.work.length ? await commitDraft(lane, { base, commit }, story.id) : undefined;
  let leftovers: string | undefined;
  if (draft && status === "passed" && hasWork && holdsOnlySessionFiles(lane, tree)) {
    leftovers = await setAsideLeftovers(lane, commit, draft, story.id, tree.work);
    [draft, tree] = [undefined, { ...tree, work: [] }];
  }

  const files = draft ? await changedBetween(lane, base, draft) : committedFiles;
  if (files.some(isDependencyFile)) forgetSetup(lane);
  const uncommitted = await describeUncommitted(lane, tree, commit, conflicted);
  return {
    work: {
      base,
      commit,
      draft,
      files: fileList(files),
      conflicted: uncommitted ? unlessEmpty(conflicted) : undefined,
    },
    isClaimed: isReadyForChecks({ status, hasWork, uncommitted, timedOut: false }),
    facts: { base, commit, files: fileList(files), leftovers },
    ...{ status, note, hasWork, uncommitted, tree },
  };
}
