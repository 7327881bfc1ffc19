// What of the user's keeps the branch from moving, and for how long it has.

import type { Obstacle } from "../../git/branch.ts";
import type { Wait } from "../ports.ts";

interface Hold {
  by: string;
  since: number;
}

export class Holds {
  /** A merge or a rebase, which holds up everything. */
  branch?: Hold;
  /** The stories whose files the user has edited. Each has left the queue, so that others can land. */
  private stories = new Map<string, Hold & Obstacle>();
  /** Those whose way is clear again. */
  readonly cleared = new Set<string>();

  holdBranch(by: string | undefined): void {
    this.branch = by ? { by, since: this.branch?.since ?? Date.now() } : undefined;
  }

  holdStory(id: string, by: string, obstacle: Obstacle): void {
    this.stories.set(id, { ...obstacle, by, since: Date.now() });
  }

  /** `isWaiting` says whether a story is still proven, and has not started again. */
  async update(isWaiting: (id: string) => boolean): Promise<void> {
    for (const [id, { hasChanged }] of this.stories) {
      if (isWaiting(id) && !(await hasChanged())) continue;
      this.stories.delete(id);
      this.cleared.add(id);
    }
    for (const id of this.cleared) if (!isWaiting(id)) this.cleared.delete(id);
  }

  get waits(): Map<string, Wait> {
    return new Map(
      [...this.stories].map(([id, { by }]) => [id, { limit: "user", reason: `it is proven, and needs ${by}` }]),
    );
  }

  /** The story that has been held for the shortest time. */
  get latest(): Hold | undefined {
    return [...this.stories.values()].at(-1);
  }
}
