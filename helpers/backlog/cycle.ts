import type { Story } from "./types.ts";

/** A cycle of dependencies, with its first id repeated at the end. No recursion, since a chain may be very long. */
export function findCycle(stories: readonly Pick<Story, "id" | "dependsOn">[]): string[] | undefined {
  const dependencies = new Map(stories.map(({ id, dependsOn = [] }) => [id, dependsOn]));
  const states = new Map<string, "open" | "done">();
  const path: { id: string; next: number }[] = [];
  const enter = (id: string): void => {
    states.set(id, "open");
    path.push({ id, next: 0 });
  };
  for (const start of dependencies.keys()) {
    if (!states.has(start)) enter(start);
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const id = dependencies.get(step.id)?.[step.next++];
      if (id === undefined) {
        states.set(step.id, "done");
        path.pop();
      } else if (states.get(id) === "open") {
        const ids = path.map((open) => open.id);
        return [...ids.slice(ids.indexOf(id)), id];
      } else if (!states.has(id)) enter(id);
    }
  }
  return undefined;
}
