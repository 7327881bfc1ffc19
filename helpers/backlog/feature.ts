// The feature that a backlog builds. This is pure.

import type { Feature, Prd, Story } from "./types.ts";

/** With no empty field, and nothing if all are empty. */
export function tidyFeature(feature: Feature): Feature | undefined {
  const fields = Object.entries(feature).filter(([, value]) => value && !(Array.isArray(value) && !value.length));
  return fields.length ? Object.fromEntries(fields) : undefined;
}

/** Adds to the backlog's feature. The stories stay last in the file. */
export function withFeature(prd: Prd, added: Feature | undefined): Prd {
  if (!added) return prd;
  const { userStories, feature: old = {}, ...rest } = prd;
  const joined = (name: "request" | "notes"): string =>
    [...new Set([old[name], added[name]].filter(Boolean))].join("\n\n");
  const merged = (name: "nonGoals" | "decisions" | "assumptions"): string[] => [
    ...new Set([...(old[name] ?? []), ...(added[name] ?? [])]),
  ];
  const feature = tidyFeature({
    request: joined("request"),
    requirements: [...(old.requirements ?? []), ...(added.requirements ?? [])],
    nonGoals: merged("nonGoals"),
    decisions: merged("decisions"),
    assumptions: merged("assumptions"),
    notes: joined("notes"),
    // What is newly asked for gets rounds of its own.
    acceptance: added.acceptance ?? (old.acceptance && { ...old.acceptance, rounds: 0 }),
  });
  return { ...rest, feature, userStories };
}

/** For stories whose requirements will follow those that the backlog has. */
export function coveringAfter(prd: Prd | undefined, stories: Story[]): Story[] {
  const offset = prd?.feature?.requirements?.length ?? 0;
  return stories.map((story) =>
    story.covers ? { ...story, covers: story.covers.map((place) => place + offset) } : story,
  );
}

export function storiesCovering({ userStories }: Prd, place: number): Story[] {
  return userStories.filter(({ covers }) => covers?.includes(place));
}

function bullets(lead: string, items: string[] = []): string {
  return items.length ? `${lead}\n${items.map((item) => `- ${item}`).join("\n")}` : "";
}

/** What a story's builder and reviewer need of the feature, as Markdown. Empty for nothing. */
export function describeFeature({ feature = {} }: Prd, { covers = [] }: Story): string {
  const served = covers.flatMap((place) => feature.requirements?.[place - 1] ?? []);
  const parts = [
    bullets("This story serves these requirements, perhaps together with other stories:", served),
    bullets("Out of scope:", feature.nonGoals),
    bullets("The user said, while this was planned:", feature.decisions),
    bullets("Assumed:", feature.assumptions),
    feature.notes ? `What the stories share:\n\n${feature.notes}` : "",
  ].filter(Boolean);
  return parts.length ? ["## The feature", ...parts].join("\n\n") : "";
}
