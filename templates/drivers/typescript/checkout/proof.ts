// Running the checks on a clean tree, and leaving it clean.

import { formatFeedback } from "../../../../helpers/core/brief.ts";
import { failedCheck, readChecks, runChecks } from "../../../../helpers/core/checks.ts";
import { clearGitLocks } from "../../../../helpers/core/clutter.ts";
import { checkEnding, Ending, signalEnding } from "../../../../helpers/core/ending.ts";
import type { Change } from "../../../../helpers/core/git-output.ts";
import { filesOf } from "../../../../helpers/core/git-output.ts";
import { only, RUNS } from "../../../../helpers/core/paths.ts";
import { settingsOf } from "../../../../helpers/core/prd.ts";
import { indented } from "../../../../helpers/core/text.ts";
import type { Prd, Story } from "../../../../helpers/core/types.ts";
import { type CheckResult, describeFailure } from "../../../../helpers/core/verdict.ts";
import { nameFiles } from "../../../../helpers/core/work.ts";
import { treeWithWork } from "../core/commits.ts";
import { changedBetween, changesBetween, isAncestor, resolveCommit } from "../core/git.ts";
import { type Checkout, lookAtTree } from "./checkout.ts";
import { putBack, readGuarded } from "./guard.ts";
import { refuseStubbornWork, setAside } from "./parking.ts";
import { closeIteration, commitControlFiles, openIteration } from "./recovery.ts";
import { freshStoryState } from "./resume.ts";
import { COMMANDS } from "./self.ts";
import { agentsHiddenChanges } from "./unseen.ts";

export interface Proof {
  checks: CheckResult[];
  restored: string[];
  leftovers?: string;
  /** Why green checks do not prove the commit, if they changed it as they ran. */
  repair?: string;
}

function strayedEnding(checkout: Checkout, start: string): Ending {
  const { branch, tree } = checkout;
  if (isAncestor(checkout, start, resolveCommit(checkout, `refs/heads/${branch}`))) {
    const next = `If a rebase is open, run git rebase --abort. Then run the loop again: it switches back to ${branch}.`;
    return new Ending("strayed", `HEAD left ${branch}. The agent started at ${start}.`, next);
  }
  const rescue = tree.head ? [`git branch rescued-${tree.head.slice(0, 7)}`, "git stash --include-untracked"] : [];
  const commands = indented([...rescue, `git checkout -B ${branch} ${start}`]);
  return new Ending(
    "strayed",
    `The history of ${branch} was rewritten. The agent started at ${start}.`,
    `Run the loop again, to redo any story that was lost. Or first return with:\n${commands}`,
  );
}

/** Looks at the tree after a child has run, and gives what was committed since `start`, unless HEAD has strayed. */
export async function committedSince(checkout: Checkout, start: string): Promise<Change[] | Ending> {
  await clearGitLocks(checkout);
  const tree = lookAtTree(checkout);
  const isOnTop = tree.branch === checkout.branch && isAncestor(checkout, start, tree.head);
  return isOnTop ? changesBetween(checkout, start, tree.head) : strayedEnding(checkout, start);
}

/** Takes the uncommitted work off the disk, and says where it went. `when` says how it came to be there. */
export function setAsideLeftovers(checkout: Checkout, id: string, when: string): string | undefined {
  const { ref, files } = setAside(checkout, "leftovers", id, checkout.tree.head, []);
  if (!ref) return undefined;
  checkout.terminal.print(`  Changed ${when}, and set aside at ${ref}: ${nameFiles(files)}`, "yellow");
  checkout.terminal.warn(
    "If a tool writes such a file, add it to .gitignore. If you did, git cherry-pick -n REF brings it back.",
  );
  return ref;
}

/** Runs the checks, and puts back the control files that they change. Their other changes stay on disk. */
async function runGuarded(
  checkout: Checkout,
  commands: string[],
  timeoutSeconds: number,
  log: string,
): Promise<Proof | Ending> {
  const [{ head }, guarded] = [checkout.tree, readGuarded(checkout.root)];
  const checks = await runChecks(checkout, commands, timeoutSeconds, log);
  const restored = putBack(checkout, guarded, log);
  const committed = await committedSince(checkout, head);
  if (committed instanceof Ending) return committed;
  const unchecked = only("work", filesOf(committed));
  if (unchecked.length)
    checkout.terminal.warn(`Committed while the checks ran, so not checked: ${nameFiles(unchecked)}`);
  return { checks, restored };
}

/**
 * Checks that changed a tracked file passed on their own version of it. A second run tells such a repair, which it
 * leaves as it is, from a report that every run rewrites and no commit could hold.
 */
async function findRepair(
  checkout: Checkout,
  commands: string[],
  timeoutSeconds: number,
  log: string,
): Promise<string | Ending | undefined> {
  const untracked = new Set(checkout.tree.untracked);
  const changed = checkout.tree.work.filter((file) => !untracked.has(file));
  if (!changed.length) return undefined;
  checkout.terminal.print(`  Running the checks again, since they changed ${nameFiles(changed)}`);
  const afterFirstRun = treeWithWork(checkout);
  const second = await runGuarded(checkout, commands, timeoutSeconds, log);
  if (second instanceof Ending) return second;
  const rewritten = new Set(changedBetween(checkout, afterFirstRun, treeWithWork(checkout)));
  const repaired = changed.filter((file) => !rewritten.has(file));
  if (!repaired.length) return undefined;
  return `the checks passed only after changing ${nameFiles(repaired)}. Run them, and commit what they change`;
}

export async function prove(
  checkout: Checkout,
  commands: string[],
  id: string,
  timeoutSeconds: number,
  log: string,
): Promise<Proof | Ending> {
  if (!commands.length) return { checks: [], restored: [] };
  const proof = await runGuarded(checkout, commands, timeoutSeconds, log);
  if (proof instanceof Ending) return proof;
  const wouldPass =
    checkout.state.current.open?.attempt && !failedCheck(proof.checks) && !checkout.interruption.aborted;
  const repair = wouldPass ? await findRepair(checkout, commands, timeoutSeconds, log) : undefined;
  if (repair instanceof Ending) return repair;
  const leftovers = checkout.tree.work.length ? setAsideLeftovers(checkout, id, "while the checks ran") : undefined;
  return signalEnding(checkout.interruption, COMMANDS) ?? { ...proof, leftovers, repair };
}

/** Runs checks outside any attempt, and gives the one that failed. */
async function checkBetweenStories(
  checkout: Checkout,
  commands: string[],
  story: Story,
  timeoutSeconds: number,
  name: string,
): Promise<CheckResult | Ending | undefined> {
  const log = `${RUNS}/${checkout.runId}-${name}.log`;
  const { story: begun } = checkout.state.current;
  openIteration(checkout, begun ?? freshStoryState(story, checkout.tree.head), log);
  const proof = await prove(checkout, commands, name, timeoutSeconds, log);
  if (proof instanceof Ending) return proof;
  closeIteration(checkout, { story: begun });
  refuseStubbornWork(checkout);
  return failedCheck(proof.checks);
}

/** Finds out whether the project's checks fail before `story` has touched anything, and sets `redCheck`. */
export async function checkBaseline(checkout: Checkout, prd: Prd, story: Story): Promise<Ending | undefined> {
  const { terminal } = checkout;
  checkout.redCheck = undefined;
  const commands = readChecks(checkout);
  if (!commands.length) terminal.warn("The prompt lists no checks, so a pass proves only that work was committed.");
  if (!commands.length || checkout.tree.work.length || agentsHiddenChanges(checkout).length) return undefined;
  terminal.print("Running the checks before the next story.");
  const failed = await checkBetweenStories(checkout, commands, story, settingsOf(prd).timeoutSeconds, "baseline");
  if (failed instanceof Ending) return failed;
  checkout.redCheck = failed;
  const mayBeTheStorysDoing = checkout.state.current.story?.commits?.length;
  if (failed?.timedOut && !mayBeTheStorysDoing) return checkEnding(failed, "No story could pass", COMMANDS);
  if (failed) terminal.warn("The checks already fail. The agent will be told.");
  return undefined;
}

/** A later story can break an earlier one's own checks. The first such story is opened again, and given back. */
export async function recheckStories(
  checkout: Checkout,
  prd: Prd,
  justProven: string[],
): Promise<Story | Ending | undefined> {
  const proven = new Set(justProven);
  for (const story of prd.userStories) {
    const commands = (story.checks ?? []).filter((command) => !proven.has(command));
    if (!commands.length) continue;
    checkout.terminal.print(`Running the checks of ${story.id} again.`);
    const timeoutSeconds = story.timeoutSeconds ?? settingsOf(prd).timeoutSeconds;
    const failed = await checkBetweenStories(checkout, commands, story, timeoutSeconds, "final");
    if (failed instanceof Ending) return failed;
    for (const command of commands) proven.add(command);
    if (!failed) continue;

    checkout.terminal.print(`${story.id} is open again: ${describeFailure(failed)}`, "red");
    const feedback = formatFeedback(`it had passed, but after later work ${describeFailure(failed)}`, failed.tail);
    checkout.backlog.setStatus(story.id, "in_progress");
    lookAtTree(checkout);
    commitControlFiles(checkout, `open ${story.id} again`);
    closeIteration(checkout, { story: { ...freshStoryState(story, checkout.tree.head), feedback, reopened: true } });
    return story;
  }
  return undefined;
}
