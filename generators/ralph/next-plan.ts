// From complete answers to the changes of the next feature. What belonged to the last one goes to the archive.

import { withAudience } from "../../helpers/backlog/audience.ts";
import { withFeature } from "../../helpers/backlog/feature.ts";
import { storiesAfter } from "../../helpers/backlog/numbering.ts";
import { readDocument } from "../../helpers/backlog/read.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import { prdProblems, refuseInvalidDraft, summarizeProblems } from "../../helpers/backlog/validate.ts";
import { PRD, PROGRESS, RULES } from "../../helpers/core/paths.ts";
import { formatPrd } from "../../helpers/core/prd.ts";
import { type Snapshot, type Write, writeOf } from "../../helpers/files/changes.ts";
import type { Commands } from "../../helpers/interview/interviewer.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import { planArchive } from "../../helpers/scaffold/archive.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import { withoutStoryNotes } from "../../helpers/scaffold/lessons.ts";
import { hasPlanInRules, replacePlanInRules } from "../../helpers/scaffold/plan-in-rules.ts";
import type { Plan } from "../actions/plan.ts";
import type { RalphAnswers } from "../answers.ts";
import { waysToStart } from "../ways-to-run.ts";

export function planNext(repo: RepoSnapshot, answers: RalphAnswers, commands: Commands): Plan & { prd: Prd } {
  const { root, files, git } = repo;
  const { prd: old, runtime } = amendableScaffold(repo, commands.ralph, "The next feature");
  const prd = prdOf(old, answers);
  refuseInvalidDraft(prd);
  const archive = planArchive(repo, [PRD, PROGRESS, ...(hasPlanInRules(repo) ? [RULES] : [])]);
  const { removals, writes: rules } = replacePlanInRules(repo, answers.importedRules);
  const writes = [writeOf(files, PRD, formatPrd(prd)), ...keepOnlyLessons(files), ...rules];
  const facts = [
    `Branch:   ${prd.branchName} (${git.currentBranch === prd.branchName ? "checked out" : "the loop creates it"})`,
    prd.baseBranch && `Base:     ${prd.baseBranch}`,
    `Archive:  ${archive?.folder}/`,
  ];
  return {
    root,
    archive: archive?.writes ?? [],
    removals,
    writes,
    guarded: [...removals, ...writes].map(({ path }) => path),
    watched: [],
    checks: [
      { name: "prd.json exists and is valid", problem: () => summarizeProblems(prdProblems(readDocument(root))) },
    ],
    closingMessage:
      () => `✅ The next feature of ${prd.project} is ready. The agent, checks, settings, rules and lessons are kept.
   ${facts.filter(Boolean).join("\n   ")}

${waysToStart({ root, prd, runtime }, commands)}`,
    prd,
  };
}

function prdOf(old: Prd, answers: RalphAnswers): Prd {
  const { description = "", audience = "", branch = "", baseBranch, stories = [] } = answers;
  const { project, branchName, baseBranch: oldBase, removedIds, feature, ...settings } = old;
  const prd = {
    project,
    branchName: branch,
    baseBranch,
    ...settings,
    description: withAudience(description, audience),
    audience: audience || undefined,
    userStories: storiesAfter([], stories),
  };
  return withFeature(prd, answers.feature);
}

function keepOnlyLessons(files: Snapshot): Write[] {
  // Latin-1 keeps every byte, whatever an agent's shell wrote.
  const progress = files.get(PROGRESS)?.toString("latin1");
  const lessons = progress && withoutStoryNotes(progress);
  return lessons && lessons !== progress ? [writeOf(files, PROGRESS, Buffer.from(lessons, "latin1"))] : [];
}
