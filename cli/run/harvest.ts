// Taking from a lane all that an agent left there: its claim, its notes and its work.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import fs from "fs-extra";
import { holdsOnlySessionFiles } from "#checkout/judge.ts";
import { namesStory } from "#checkout/ownership.ts";
import { isPlainIndex } from "#checkout/unseen.ts";
import { clearGitLocks, exclude } from "#core/clutter.ts";
import { makeCommit, treeWithWork, unstage } from "#core/commits.ts";
import { at } from "#core/context.ts";
import { parseJson, readText } from "#core/files.ts";
import {
  changedBetween,
  changesBetween,
  filesOf,
  git,
  joinNul,
  readTree,
  splitLines,
  splitNul,
  type Tree,
  tryGit,
} from "#core/git.ts";
import { only, PRD, WORK_PATHS } from "#core/paths.ts";
import { isStatus } from "#core/prd.ts";
import type { Facts } from "#core/verdict.ts";
import { isRealWork, nameFiles, pointersIn } from "#core/work.ts";
import type { Prd, Story } from "../../helpers/prd/types.ts";
import { isDependencyFile } from "../../helpers/proof/manifests.ts";
import type { Lane } from "./lanes/index.ts";
import { forgetSetup } from "./lanes/setup.ts";
import { keepSubmoduleCommits, submodulesOf } from "./lanes/submodules.ts";
import { mendWorktree } from "./lanes/worktree.ts";
import { bringProgressHome } from "./progress.ts";
import { type StoryState, UNPROVEN } from "./stories.ts";
import { authorshipOf, commitAs, treeOfWork, type Work, withMarkers } from "./work.ts";

export interface Harvest extends Pick<Facts, "status" | "hasWork" | "uncommitted"> {
  tree: Tree;
  work: Work;
  /** The story's work, committed or not. */
  files: string[];
  /** What the agent added to its story's notes. */
  note: string;
  leftovers?: string;
}

/** Nothing else is read from the lane's prd.json. */
function readClaim(lane: Lane, story: Story): Pick<Harvest, "status" | "note"> {
  const stories = parseJson<Prd>(readText(at(lane, PRD)))?.userStories;
  const claim = Array.isArray(stories) ? stories.find((other) => other?.id === story.id) : undefined;
  const known = new Set((story.notes ?? "").split("\n"));
  const written = typeof claim?.notes === "string" ? claim.notes.split("\n") : [];
  return {
    status: isStatus(claim?.status) ? claim.status : "todo",
    note: written
      .filter((line) => !known.has(line))
      .join("\n")
      .trim(),
  };
}

/** An edit that git was told to overlook is work like any other. */
function revealOverlookedEdits(lane: Lane, tip: string): void {
  if (isPlainIndex(lane, tip)) return;
  const entries = splitNul(git(lane, ["ls-files", "-z", "-v"])).filter((entry) => /^[a-zS]/.test(entry));
  const files = entries.map((entry) => entry.slice(2)).filter((file) => existsSync(at(lane, file)));
  if (!files.length) return;
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"])
    git(lane, ["update-index", flag, "-z", "--stdin"], joinNul(files));
}

/** Git would save only a pointer to a repository inside the lane. With its .git moved aside, its files are plain work. */
function absorbNestedRepositories(lane: Lane, tree: Tree, pointers: string[]): boolean {
  const folders = [...tree.untracked.filter((file) => file.endsWith("/")), ...pointers.map((path) => `${path}/`)];
  for (const folder of folders) {
    const gitPath = at(lane, `${folder}.git`);
    if (!existsSync(gitPath)) continue;
    if (statSync(gitPath).isFile()) exclude(lane, [folder], "another worktree");
    else {
      const keptAt = join(dirname(lane.root), `nested-${Date.now()}`, folder, ".git");
      fs.moveSync(gitPath, keptAt);
      lane.terminal.warn(
        `${folder} was a repository of its own. Its files are now plain work, and its history is in ${keptAt}`,
      );
    }
  }
  unstage(lane, pointers);
  return folders.length > 0;
}

/** The first of the agent's commits that names the story speaks for all of them. If none does, the last. */
function leadingCommit(lane: Lane, base: string, head: string, id: string): string {
  const log = ["log", "--reverse", "--no-show-signature", "--format=%H %s", `${base}..${head}`, "--", ...WORK_PATHS];
  const commits = splitLines(git(lane, log)).map((line) => /^(\w+) (.*)/.exec(line) ?? []);
  return (commits.find(([, , subject = ""]) => namesStory(subject, id)) ?? commits.at(-1))?.[1] ?? head;
}

function describeUncommitted(lane: Lane, tree: Tree, work: Work, state: StoryState): string | undefined {
  const loose = [...tree.work, ...tree.untidySubmodules];
  if (loose.length) return `work was left uncommitted: ${nameFiles(loose)}`;
  const unresolved = withMarkers(lane, work.commit, state.conflicted ?? []);
  return unresolved.length ? `conflict markers are left in ${nameFiles(unresolved)}` : undefined;
}

/** `tip` is where the agent started. It may since have amended, reset or left that commit, which does no harm here. */
export async function harvest(lane: Lane, state: StoryState, tip: string): Promise<Harvest> {
  const { story } = state;
  mendWorktree(lane);
  await clearGitLocks(lane);
  bringProgressHome(lane);
  revealOverlookedEdits(lane, tip);
  let tree = readTree(lane);
  const head = tree.head || tip;
  const base = tryGit(lane, ["merge-base", tip, head]).out || tip;
  const changes = changesBetween(lane, base, head);
  const pointers = pointersIn(changes);
  const submodules = submodulesOf(lane).map(([, path]) => path);
  const nested = pointers.filter((path) => !submodules.includes(path));
  keepSubmoduleCommits(
    lane,
    pointers.filter((path) => submodules.includes(path)),
    story.id,
  );
  if (absorbNestedRepositories(lane, tree, nested)) tree = readTree(lane);

  const committed = changes.filter(({ file }) => !nested.includes(file));
  const committedFiles = only("work", filesOf(committed));
  const committedTree = treeOfWork(lane, base, committed);
  const authorship = committedTree ? authorshipOf(lane, leadingCommit(lane, base, head, story.id)) : undefined;
  const commit = committedTree && authorship ? commitAs(lane, base, committedTree, authorship) : base;
  const wholeTree = tree.work.length
    ? (treeOfWork(lane, base, changesBetween(lane, base, treeWithWork(lane))) ??
      git(lane, ["rev-parse", `${base}^{tree}`]))
    : undefined;
  let draft = wholeTree && makeCommit(lane, commit, wholeTree, `bring back what ${story.id} left uncommitted`);
  const claim = readClaim(lane, story);
  const hasWork = isRealWork(committedFiles, story) || state.reopened === true;

  let leftovers: string | undefined;
  if (draft && claim.status === "passed" && hasWork && holdsOnlySessionFiles(lane, tree)) {
    leftovers = `refs/ralph/leftovers/${story.id}-${draft.slice(0, 7)}`;
    git(lane, ["update-ref", leftovers, draft]);
    lane.terminal.say(
      `  Changed after the agent's last commit, and set aside at ${leftovers}: ${nameFiles(tree.work)}`,
      "yellow",
    );
    [draft, tree] = [undefined, { ...tree, work: [] }];
  }
  const work = { base, commit, authorship, draft: draft === commit ? undefined : draft };
  const files = work.draft ? changedBetween(lane, base, work.draft) : committedFiles;
  if (files.some(isDependencyFile)) forgetSetup(lane);
  return { ...claim, tree, work, files, hasWork, leftovers, uncommitted: describeUncommitted(lane, tree, work, state) };
}

/** What a harvest changes in the story's state. */
export function stateAfter(
  state: StoryState,
  { work, note, status, hasWork, uncommitted }: Harvest,
): Partial<StoryState> {
  return {
    ...UNPROVEN,
    work,
    notes: [state.notes, state.notes?.includes(note) ? "" : note].filter(Boolean).join("\n") || undefined,
    explained: state.explained || note !== "",
    conflicted: uncommitted ? state.conflicted : undefined,
    claimed: (status === "passed" && hasWork && !uncommitted) || undefined,
    open: state.open && { ...state.open, building: undefined },
  };
}
