// The parts of an interview that a scaffold and the next feature share.

import { join, relative } from "node:path";
import { storiesAfter } from "../../helpers/backlog/numbering.ts";
import type { Story } from "../../helpers/backlog/types.ts";
import { PRD } from "../../helpers/core/paths.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { askStoryList } from "../../helpers/interview/stories.ts";
import { type Edit, editsOf, storyEdits } from "../../helpers/interview/story-editor.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { canPutPlanInRules } from "../../helpers/scaffold/plan-in-rules.ts";
import { baseBranchToRecord } from "../../helpers/scaffold/starting-point.ts";
import type { RalphAnswers } from "../answers.ts";
import { type Imported, importStories, offerImport } from "../interview/import-stories.ts";
import type { Given } from "../interview/index.ts";
import { overwriteArchive } from "./plan.ts";

export type Draft = RalphAnswers & { stories: Story[] };

export function askForImport(
  interviewer: Interviewer,
  repo: RepoSnapshot,
  { answers, cwd }: Given,
): Promise<Imported | undefined> {
  const archive = answers.onConflict && overwriteArchive(repo);
  const moved = archive && { [PRD]: `${archive.folder}/${PRD}` };
  const target = { root: repo.root, cwd, moved, canWriteRules: canPutPlanInRules(repo) };
  const ownPrd = answers.onConflict === "import" ? [relative(cwd, join(repo.root, PRD))] : [];
  const from = ownPrd.concat(answers.from ?? []);
  const hasNoStories = from.length === 0 && !answers.stories;
  if (hasNoStories && interviewer.isAttended) return offerImport(interviewer, answers, target);
  return importStories(interviewer, { ...answers, from }, target);
}

/** The imported stories, and then those that were given. With neither, it asks for some. */
export async function gatherStories(
  interviewer: Interviewer,
  { stories: given = [] }: RalphAnswers,
  imported: Imported | undefined,
): Promise<Story[]> {
  const first = imported?.stories ?? [];
  const typed = first.length + given.length > 0 ? given : await askStoryList(interviewer);
  return [...first, ...storiesAfter(first, typed)];
}

/** The import is done, so the actions get what it found and not its files. */
export async function firstDraft(
  repo: RepoSnapshot,
  { from, shape, ...answers }: RalphAnswers,
  stories: Story[],
  imported: Imported | undefined,
): Promise<Draft> {
  const baseBranch = answers.baseBranch ?? (await baseBranchToRecord(repo));
  return {
    ...answers,
    ...(baseBranch && { baseBranch }),
    ...(imported?.feature && { feature: imported.feature }),
    ...(imported?.rules && { importedRules: imported.rules }),
    stories,
  };
}

export function draftEdits(interviewer: Interviewer, draft: Draft, settingEdits: Edit<RalphAnswers>[]): Edit<Draft>[] {
  return [
    ...editsOf(settingEdits, (edited) => ({ ...edited, stories: draft.stories })),
    ...editsOf(storyEdits(interviewer, [], draft.stories), (stories) => ({ ...draft, stories })),
  ];
}
