// Spec Kit's tasks run in the order of the file, a phase at a time. Only neighbours marked `[P]` run side by side.
import type { Status } from "../../backlog/types.ts";
import { groupBy, most } from "../collections.ts";
import type { Draft } from "../draft.ts";
import { ancestorsOf, type Block } from "../read/outline.ts";
import { findCriteria } from "../story/criteria.ts";
import type { Passage } from "../story/from-blocks.ts";
import { partsOf } from "../story/parts.ts";
import { settleState } from "../story/state.ts";
import { clip } from "../strings.ts";

interface Task {
  draft: Draft;
  opener?: Block;
  isParallel: boolean;
  status: Status;
}

/** Each task lists all those of the step before it, so a step's size is limited. */
const MOST_IN_A_STEP = 50;

/** Gives Spec Kit's tasks their order and their phase's test. Any other checklist stays as it is. */
export function applySpecKit(drafts: readonly Draft[], passages: readonly Passage[]): void {
  const tasks = drafts.map((draft, at): Task => {
    const opener = passages[at]?.opener;
    const isParallel = /^\S+ (?:\[[^\]]{1,20}\] ?){0,3}\[P\]/.test(opener?.plain ?? "");
    return { draft, opener, isParallel, status: settleState(draft).sign?.status ?? "todo" };
  });
  const hasLayout = tasks.some(({ draft, isParallel }) => isParallel || draft.milestone);
  if (!hasLayout || !most(drafts, ({ id = "" }) => /^T\d{3}/.test(id))) return;

  const openers = new Set(tasks.map(({ opener }) => opener));
  // A task that was set aside would hold up all the others.
  const phases = groupBy(
    tasks.filter(({ status }) => status !== "blocked"),
    phaseOf,
  );
  const steps = [...phases].flatMap(([phase, own]) => {
    addTest(
      own,
      phase.children.filter((block) => !openers.has(block)),
    );
    return stepsOf(own);
  });
  let unfinished: Task[] = [];
  for (const [at, step] of steps.entries()) {
    // A task that was ticked out of turn must not hide the open ones before it.
    for (const { draft, status } of step) {
      const before = (steps[at - 1] ?? []).filter((task) => status !== "passed" || task.status === "passed");
      draft.follows = [...new Set(status === "passed" ? before : [...unfinished, ...before])].map((task) => task.draft);
    }
    const open = step.filter(({ status }) => status !== "passed");
    if (open.length > 0) unfinished = open;
  }
}

function phaseOf({ opener }: Task): Block | undefined {
  const around = opener ? ancestorsOf(opener) : [];
  return (
    around.find(({ label }) => label?.kind === "group" && label.id) ??
    around.findLast(({ depth }) => depth > 1) ??
    opener?.parent
  );
}

/** The test can hold only once the whole phase is built. So it is a criterion of the last task, and context for the rest. */
function addTest(tasks: readonly Task[], blocks: readonly Block[]): void {
  const parts = partsOf(blocks).filter(({ field }) => field === "verify" || field === "criteria");
  const { texts } = findCriteria(blocks, parts);
  const last = tasks.findLast(({ status }) => status !== "passed") ?? tasks.at(-1);
  if (!last || texts.length === 0) return;
  const context = clip(`The test of its phase: ${texts.join("; ")}`, 1000);
  for (const { draft } of tasks) if (draft !== last.draft) draft.description.push(context);
  last.draft.criteria = [...(last.draft.criteria.length > 0 ? last.draft.criteria : [last.draft.title]), ...texts];
  last.isParallel = false;
}

function stepsOf(tasks: readonly Task[]): Task[][] {
  const steps: Task[][] = [];
  for (const task of tasks) {
    const step = steps.at(-1) ?? [];
    if (task.isParallel && step[0]?.isParallel && step.length < MOST_IN_A_STEP) step.push(task);
    else steps.push([task]);
  }
  return steps;
}
