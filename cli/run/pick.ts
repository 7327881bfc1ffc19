// Which story to start next, beside those in hand. This is pure.
import { readyStories } from "#core/decide.ts";
import type { Story } from "../../helpers/prd/types.ts";
import type { StoryState } from "./stories.ts";

/** From its second clash with other work, a story runs alone. */
const CONFLICTS_BEFORE_ALONE = 2;

export interface Field {
  stories: Story[];
  /** Whether the run is for this story, and has yet to finish it. */
  isWanted(story: Story): boolean;
  inHand: string[];
  states: Map<string, Pick<StoryState, "conflicts" | "after">>;
  jobs: number;
}

export interface NextStory {
  story: Story;
  /** The stories before it that have not ended. */
  earlier: string[];
}

/** In order. It includes those in hand. */
export function openStories({ stories, isWanted }: Field): Story[] {
  return readyStories(stories).filter(isWanted);
}

export function pickStory(field: Field): NextStory | undefined {
  const { inHand, states, jobs } = field;
  const runsAlone = (id: string): boolean => (states.get(id)?.conflicts ?? 0) >= CONFLICTS_BEFORE_ALONE;
  if (inHand.length >= jobs || inHand.some(runsAlone)) return undefined;

  const earlier: string[] = [];
  for (const story of openStories(field)) {
    const isWaiting = states.get(story.id)?.after?.some((id) => earlier.includes(id));
    if (!inHand.includes(story.id) && !isWaiting)
      return runsAlone(story.id) && inHand.length ? undefined : { story, earlier };
    earlier.push(story.id);
  }
  return undefined;
}

/** The open stories in rounds: each round holds those whose dependencies are all in earlier rounds, or have passed. */
export function rounds(stories: Story[], isWanted: (story: Story) => boolean): Story[][] {
  const found: Story[][] = [];
  for (let backlog = stories; ; ) {
    const round = readyStories(backlog).filter(isWanted);
    if (!round.length) return found;
    found.push(round);
    const done = new Set(round);
    backlog = backlog.map((story) => (done.has(story) ? { ...story, status: "passed" } : story));
  }
}
