// From complete answers to the changes of the next feature. Only prd.json changes, and the old one is archived.

import { withAudience } from "../../helpers/backlog/audience.ts";
import { withFeature } from "../../helpers/backlog/feature.ts";
import { storiesAfter } from "../../helpers/backlog/numbering.ts";
import { readDocument } from "../../helpers/backlog/read.ts";
import type { Prd } from "../../helpers/backlog/types.ts";
import { prdProblems, refuseInvalidDraft, summarizeProblems } from "../../helpers/backlog/validate.ts";
import { PRD, PROGRESS } from "../../helpers/core/paths.ts";
import { formatPrd } from "../../helpers/core/prd.ts";
import { writeOf } from "../../helpers/files/changes.ts";
import type { Commands } from "../../helpers/interview/interviewer.ts";
import { amendableScaffold } from "../../helpers/scaffold/amendable.ts";
import { planArchive } from "../../helpers/scaffold/archive.ts";
import type { RepoSnapshot } from "../../helpers/scaffold/inspect.ts";
import type { Plan } from "../actions/plan.ts";
import type { RalphAnswers } from "../answers.ts";
import { waysToRun } from "./messages.ts";

function prdOf(old: Prd, { description = "", audience = "", branch = "", stories = [], feature }: RalphAnswers): Prd {
  const described = { description: withAudience(description, audience), audience: audience || undefined };
  const { removedIds, takenFeedback, feature: finished, ...kept } = old;
  return withFeature({ ...kept, ...described, branchName: branch, userStories: storiesAfter([], stories) }, feature);
}

export function planNext(repo: RepoSnapshot, answers: RalphAnswers, commands: Commands): Plan & { prd: Prd } {
  const { root, files } = repo;
  const { prd: old, runtime } = amendableScaffold(repo, commands.ralph, "The next feature");
  const prd = prdOf(old, answers);
  refuseInvalidDraft(prd);
  const archive = planArchive(repo, [PRD, PROGRESS]);
  return {
    root,
    archive: archive?.writes ?? [],
    removals: [],
    writes: [writeOf(files, PRD, formatPrd(prd))],
    guarded: [PRD],
    watched: [],
    checks: [
      { name: "prd.json exists and is valid", problem: () => summarizeProblems(prdProblems(readDocument(root))) },
    ],
    closingMessage:
      () => `✅ The next feature of ${prd.project} is ready. The agent, checks, settings, rules and lessons are kept.
   Branch:   ${prd.branchName} (the loop creates it)
   Archive:  ${archive?.folder}/

${waysToRun(root, prd, runtime)}`,
    prd,
  };
}
