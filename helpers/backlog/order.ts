import { UserError } from "../core/user-error.ts";
import type { Prd } from "./types.ts";

/** The stories keep their ids and their places in the file. The priorities that they have are dealt out again. */
export function movedBefore(prd: Prd, id: string, targetId: string): Prd {
  if (id === targetId) throw new UserError(`${id} cannot come before itself. Name another story with --before.`);
  const inOrder = prd.userStories.toSorted((one, other) => one.priority - other.priority);
  const others = inOrder.map((story) => story.id).filter((other) => other !== id);
  const priorities = new Map<string, number>();
  let last = 0;
  for (const [index, moved] of others.toSpliced(others.indexOf(targetId), 0, id).entries()) {
    last = Math.max(last + 1, inOrder[index]?.priority ?? 0);
    priorities.set(moved, last);
  }
  const userStories = prd.userStories.map((story) => ({ ...story, priority: priorities.get(story.id) ?? last }));
  return { ...prd, userStories };
}
