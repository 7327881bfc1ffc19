// How a plan that was imported earlier now differs from the stories that came from it.

import { changedFields, describeRevision, type Revision, withFields } from "../backlog/revision.ts";
import type { Story } from "../backlog/types.ts";
import type { ImportOptions } from "../import/index.ts";
import { shellWord } from "../terminal/shell-words.ts";

export interface PlanChanges {
  /** Only of stories that have not passed. */
  revisions: Revision[];
  added: Story[];
}

/** The ways to know a story again, the surest first. */
const KEYS: ((story: Story) => unknown)[] = [
  ({ source, title }) => [source, title],
  ({ source, title }) => [source?.replace(/#[^#/]*$/, ""), title],
  ({ title }) => title,
  ({ description, acceptanceCriteria }) => [description, acceptanceCriteria],
  ({ source }) => source,
];

/** Each of `planned` that is one of `stories`, with that story. */
function pair(planned: Story[], stories: readonly Story[], keys = KEYS): Map<Story, Story> {
  const pairs = new Map<Story, Story>();
  for (const key of keys) {
    const taken = new Set(pairs.values());
    const waiting = new Map<string, Story[]>();
    for (const story of stories.filter((candidate) => !taken.has(candidate))) {
      const text = JSON.stringify(key(story));
      if (!waiting.get(text)?.push(story)) waiting.set(text, [story]);
    }
    for (const story of planned.filter((candidate) => !pairs.has(candidate))) {
      const match = waiting.get(JSON.stringify(key(story)))?.shift();
      if (match) pairs.set(story, match);
    }
  }
  return pairs;
}

export async function findPlanChanges(paths: string[], options: ImportOptions): Promise<PlanChanges> {
  const { importBacklog } = await import("../import/index.ts");
  const { existing = [] } = options;
  // Read against the backlog, the plan gives what is new. Read alone, it gives its own wording of the rest.
  const { stories: added } = await importBacklog(paths, options);
  const { stories: planned } = await importBacklog(paths, { ...options, existing: [] });
  const areNew = new Set(pair(added, planned, KEYS.slice(0, 1)).values());
  const pairs = pair(
    planned.filter((story) => !areNew.has(story)),
    existing,
  );
  const idInBacklog = new Map([...pairs].map(([inPlan, story]) => [inPlan.id, story.id]));
  const fromPlan = new Set(idInBacklog.values());

  const revisions = [...pairs].flatMap(([inPlan, story]) => {
    const { title, description, acceptanceCriteria, model = story.model } = inPlan;
    const old = story.dependsOn ?? [];
    // The plan has no say over a dependency on a story that it does not have.
    const wanted = [
      ...(inPlan.dependsOn ?? []).flatMap((id) => idInBacklog.get(id) ?? []),
      ...old.filter((id) => !fromPlan.has(id)),
    ];
    const dependsOn = [...new Set([...old.filter((id) => wanted.includes(id)), ...wanted])];
    const fields = changedFields(story, { ...story, title, description, acceptanceCriteria, model, dependsOn });
    return story.status !== "passed" && Object.keys(fields).length ? [{ id: story.id, fields }] : [];
  });
  return { revisions: revisions.sort((one, other) => one.id.localeCompare(other.id)), added };
}

export function describePlanChanges(revisions: Revision[], existing: readonly Story[]): string {
  const described = revisions.map(({ id, fields }) => {
    const story = existing.find((other) => other.id === id) as Story;
    return describeRevision(story, withFields(story, fields, existing));
  });
  return ["These open stories differ from the plan:", ...described].join("\n");
}

/** An import's account, followed by how the plan differs from the open stories that it gave earlier. */
export async function withPlanChanges(account: string, paths: string[], options: ImportOptions): Promise<string> {
  const { existing = [] } = options;
  // What was piped in cannot be read again.
  if (paths.includes("-") || !existing.some(({ source, status }) => source && status !== "passed")) return account;
  const { revisions } = await findPlanChanges(paths, options);
  if (!revisions.length) return account;
  const command = `plop-ralph edit ${paths.map((path) => `--from ${shellWord(path)}`).join(" ")}`;
  const changes = `${describePlanChanges(revisions, existing)}\nAmend leaves them as they are. To take the changes: ${command}`;
  return `${account.replace(/\nNothing is new.*/, "")}\n\n${changes}`;
}
