// Taking over from a driver, which works in the checkout and commits unproven work to the branch.
import { filesChangedBy } from "#checkout/ownership.ts";
import { treeWithout } from "#checkout/parking.ts";
import { type State, StateFile } from "#checkout/state.ts";
import { hashWork, makeCommit } from "#core/commits.ts";
import type { Context } from "#core/context.ts";
import { git, isAncestor, readTree, splitLines, tryGit } from "#core/git.ts";
import { findStory } from "#core/prd.ts";
import { refuse } from "#core/refusal.ts";
import type { Story } from "../../helpers/prd/types.ts";
import { usableDriver } from "./brief.ts";
import { persist } from "./landing.ts";
import type { Run } from "./run.ts";
import { runItself } from "./tip-checks.ts";
import { authorshipOf, commitAs } from "./work.ts";

/** Only the driver can tell its own uncommitted work and unproven claims from the user's. */
export function refuseUnfinishedIteration(context: Pick<Context, "root" | "env" | "stateFolder">): void {
  const { open, unproven, story, left } = new StateFile(context.stateFolder).load();
  const hasItsWork = story && left?.work && hashWork(context, readTree(context)) === left.work;
  if (!open && !unproven && !hasItsWork) return;
  const driver = usableDriver(context);
  refuse(
    `The driver has an unfinished iteration${story ? ` of ${story.id}` : ""} in this checkout.`,
    `Finish it with the driver${driver ? `: ${driver} 1` : "."}\nThen run this again.`,
  );
}

/** The first release did not list a story's commits: all since its floor were. */
function commitsOf(run: Run, { story, left }: State): string[] {
  if (story?.commits) return story.commits;
  const range = `${story?.floor ?? story?.base}..${left?.head ?? story?.base}`;
  return splitLines(tryGit(run, ["rev-list", "--first-parent", "--no-merges", range, "--"]).out);
}

/** Takes the unproven commits of the story that a driver left in progress off the branch, and makes them its work. */
export async function adoptDriversStory(run: Run): Promise<void> {
  const stateFile = new StateFile(run.stateFolder);
  stateFile.load();
  stateFile.useBranch(run.branch);
  const { story: begun, left } = stateFile.current;
  if (!begun) return;
  // A story that was removed meanwhile is taken off the branch in the same way, and then parked.
  const removed: Story = {
    id: begun.id,
    title: begun.title,
    description: "",
    acceptanceCriteria: [],
    priority: 1,
    status: "blocked",
  };
  const story = findStory(run.backlog.prd, begun.id) ?? removed;
  const commits = commitsOf(run, stateFile.current);
  const isOnBranch = isAncestor(run, left?.head ?? begun.base, run.backlog.tip);

  if (story.status !== "passed" && isOnBranch) {
    const { attempts, feedback, reopened } = begun;
    run.stories.update(story, { attempts, feedback, reopened });
    const moved = await persist(run, runItself(run, "handover"), async () => {
      run.backlog.refresh();
      const { tip } = run.backlog;
      const others = splitLines(git(run, ["rev-list", `${begun.base}..${tip}`])).filter(
        (commit) => !commits.includes(commit),
      );
      const cleanTree = treeWithout(run, tip, begun.base, commits, filesChangedBy(run, others), new Set());
      const base = makeCommit(run, tip, cleanTree, `set aside the work of ${story.id}`);
      if (base === tip) return { kind: "moved" };
      const first = commits.findLast((commit) => !authorshipOf(run, commit).message.startsWith("chore(ralph)")) ?? tip;
      run.stories.update(story, {
        work: { base, commit: commitAs(run, base, `${tip}^{tree}`, authorshipOf(run, first)) },
      });
      run.terminal.say(`${story.id} was begun by the driver. Its unproven work is taken off the branch, and kept.`);
      return run.results.advance(tip, base);
    });
    if (!moved) return;
  }
  stateFile.save({ story: undefined, left: undefined });
}
