// The two ways of editing that ask questions.

import { changedFields, describeRevision, type Revision, type StoryFields } from "../backlog/revision.ts";
import type { Prd, Story } from "../backlog/types.ts";
import { askYesNo } from "../terminal/ask.ts";
import { shellWord } from "../terminal/shell-words.ts";
import { countOf } from "../text/wording.ts";
import { cancelled, type Interviewer } from "./interviewer.ts";
import { describePlanChanges, findPlanChanges } from "./plan-changes.ts";
import { chooseEdit, fieldEdits } from "./story-editor.ts";

export async function askForChanges(interviewer: Interviewer, prd: Prd, story: Story): Promise<StoryFields> {
  for (let draft = story; ; ) {
    const edits = fieldEdits(interviewer, draft, prd.userStories);
    draft = await chooseEdit(interviewer, edits, draft, `What should change in ${story.id}?`);
    const fields = changedFields(story, draft);
    if (!Object.keys(fields).length) return fields;
    interviewer.print(describeRevision(story, draft));
    if (await interviewer.approves("Save this?")) return fields;
  }
}

/** With `only`, the other stories stay as they are. */
export async function takeFromPlan(
  interviewer: Interviewer,
  root: string,
  { userStories: existing }: Prd,
  paths: string[],
  only?: Story,
): Promise<Revision[]> {
  const { revisions: all, added } = await findPlanChanges(paths, { root, existing });
  if (added.length) {
    const flags = paths.map((path) => `--from ${shellWord(path)}`).join(" ");
    const count = countOf(added.length, "story", "stories");
    interviewer.print(`The plan has ${count} that the backlog lacks. To add what is new: plop-ralph amend ${flags}`);
  }
  const revisions = all.filter(({ id }) => !only || id === only.id);
  if (!revisions.length) return [];
  interviewer.print(describePlanChanges(revisions, existing));
  if (interviewer.takesDefaults) return revisions;
  if (await askYesNo(interviewer.prompterToConfirm("approval of these changes"), "Take these changes?", true))
    return revisions;
  throw cancelled();
}
