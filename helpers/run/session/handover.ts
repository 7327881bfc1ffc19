// Taking over from a driver, which works in the checkout and commits unproven work to the branch.

import type { Prd, Story } from "../../backlog/types.ts";
import type { Context, Repo } from "../../core/context.ts";
import { StateFile } from "../../core/driver-state.ts";
import { DIFF_TREE, joinNul } from "../../core/git-output.ts";
import { WORK_PATHS } from "../../core/paths.ts";
import { findStory } from "../../core/prd.ts";
import { refuse } from "../../core/user-error.ts";
import type { Move } from "../../git/branch.ts";
import { readTree } from "../../git/checkout.ts";
import { git, tryGit } from "../../git/client.ts";
import type { Authorship } from "../../git/commits.ts";
import { authorshipOf, commitAs } from "../../git/commits.ts";
import { ownCommit } from "../../git/own-commits.ts";
import { isAncestor } from "../../git/refs.ts";
import { editTree, emptyTree, treeOnDisk } from "../../git/trees.ts";
import { commitsOfDriversStory } from "../../migrations/driver-commits.ts";
import type { Ledger } from "../ledger.ts";
import type { LiveBacklog } from "../queue/live-backlog.ts";
import { usableDriver } from "../steps/brief.ts";

/** The driver's state, if it is about this story. */
export function driversStateOf(repo: Repo, prd: Prd, { id }: Story): StateFile | undefined {
  const state = new StateFile(repo.stateFolder);
  if (!state.load().open) state.useBranch(prd.branchName);
  return state.current.story?.id === id ? state : undefined;
}

/** Only a loop can take a driver's work off the branch and out of the checkout. */
export function hasDriversWork(repo: Repo, prd: Prd, story: Story): boolean {
  const { story: begun, left } = driversStateOf(repo, prd, story)?.current ?? {};
  if (!begun) return false;
  const hasCommits = begun.commits ? begun.commits.length > 0 : left?.head !== begun.base;
  return hasCommits || Boolean(left?.work);
}

export function describeDriversWork(id: string): string {
  return `The driver had begun ${id}. The next run takes that work off the branch, and parks it.`;
}

/** As a driver stores it, to know its own uncommitted work again. */
async function hashOfUncommittedWork(repo: Repo): Promise<string> {
  const { head, work } = await readTree(repo);
  if (!work.length) return "";
  const trees = [head || (await emptyTree(repo)), await treeOnDisk(repo)];
  const changes = await git(repo, [...DIFF_TREE, ...trees, "--", ...WORK_PATHS]);
  return git(repo, ["hash-object", "--stdin"], changes + joinNul(work.filter((file) => file.endsWith("/"))));
}

/** Only the driver can tell its own uncommitted work and unproven claims from the user's. */
export async function refuseUnfinishedIteration(repo: Repo): Promise<void> {
  const { open, unproven, story, left } = new StateFile(repo.stateFolder).load();
  const hasItsWork = story && left?.work && (await hashOfUncommittedWork(repo)) === left.work;
  if (!open && !unproven && !hasItsWork) return;
  const driver = usableDriver(repo);
  refuse(
    `The driver has an unfinished iteration${story ? ` of ${story.id}` : ""} in this checkout.`,
    `Finish it with the driver${driver ? `: ${driver} 1` : "."}\nThen run this again.`,
  );
}

/** The tree of `tip` without the work of these commits, which are newest first. Lines that others changed since stay. */
function treeWithout(repo: Repo, tip: string, commits: string[]): Promise<string> {
  // Taking back a .gitignore would expose the files that it hides.
  const paths = [...WORK_PATHS, ":(exclude,glob)**/.gitignore"];
  return editTree(repo, tip, async (scratch) => {
    for (const commit of commits) {
      const { bytes } = await tryGit(repo, ["diff-tree", "-p", "--binary", "--no-commit-id", commit, "--", ...paths]);
      // Git applies all of a patch or none of it, so each file has its own.
      for (const patch of bytes
        .toString("latin1")
        .split(/^(?=diff --git )/m)
        .filter(Boolean))
        await tryGit(
          scratch,
          ["apply", "--cached", "--reverse", "-C1", "--whitespace=nowarn"],
          Buffer.from(patch, "latin1"),
        );
    }
  });
}

/** The message and the author of the first of these commits that is not the driver's own. */
async function firstAuthorship(repo: Repo, commits: string[], tip: string): Promise<Authorship> {
  const all = await Promise.all(commits.map((commit) => authorshipOf(repo, commit)));
  return all.findLast(({ message }) => !message.startsWith("chore(ralph)")) ?? authorshipOf(repo, tip);
}

/** Takes the unproven commits of the story that a driver left in progress off the branch, and makes them its work. */
export async function adoptDriversStory(context: Context, branch: LiveBacklog, ledger: Ledger): Promise<void> {
  const stateFile = new StateFile(context.stateFolder);
  stateFile.load();
  stateFile.useBranch(context.branch);
  const { story: begun, left } = stateFile.current;
  if (!begun) return;

  const { tip, controls } = branch.snapshot;
  const { id, title, attempts, feedback, reopened } = begun;
  // A story that was removed meanwhile is taken off the branch in the same way, and then parked.
  const removed: Story = { id, title, description: "", acceptanceCriteria: [], priority: 1, status: "blocked" };
  const story = findStory(controls.prd, id) ?? removed;
  if (story.status !== "passed" && (await isAncestor(context, left?.head ?? begun.base, tip))) {
    const commits = await commitsOfDriversStory(context, stateFile.current);
    const base = await ownCommit(
      context,
      [tip],
      await treeWithout(context, tip, commits),
      `set aside the work of ${id}`,
    );
    const work =
      base === tip
        ? ledger.states.get(id)?.stage.work
        : {
            base,
            commit: await commitAs(context, base, `${tip}^{tree}`, await firstAuthorship(context, commits, tip)),
          };
    const adopted = { kind: "adopted" as const, past: { attempts, feedback, reopened }, work };
    await ledger.apply(story, adopted, { prd: controls.prd, tip, now: Date.now() });

    const move: Move = base === tip ? { kind: "moved" } : await branch.advance(tip, base);
    if (move.kind !== "moved") {
      const obstacle = move.kind === "held" ? move.by : "your commits to end";
      refuse(
        `The driver's work on ${id} must come off the branch, and that has to wait for ${obstacle}.`,
        "Then run this again.",
      );
    }
    if (base !== tip)
      context.terminal.print(`${id} was begun by the driver. Its unproven work is taken off the branch, and kept.`);
  }
  stateFile.save({ story: undefined, left: undefined });
}
