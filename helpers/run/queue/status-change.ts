import type { Prd } from "../../backlog/types.ts";
import { findStory, withNote, withStory } from "../../core/prd.ts";
import type { StoryState } from "../story.ts";

/** The commit that records a story as blocked or open again. */
export function statusChange({ story, stage, past }: StoryState, prd: Prd): { subject: string; prd: Prd } {
  const now = findStory(prd, story.id) ?? story;
  if (stage.name !== "blocking")
    return { subject: `open ${story.id} again`, prd: withStory(prd, { ...now, status: "todo" }) };
  const noted = withNote(withNote(now, past.notes ?? ""), stage.note);
  return {
    subject: `record ${story.id} as blocked`,
    prd: withStory(prd, { ...noted, status: "blocked" }),
  };
}
