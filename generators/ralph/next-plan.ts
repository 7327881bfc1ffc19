// From complete answers to the changes of the next feature. Only prd.json changes, and the old one is archived.
import { writeOf } from "../../helpers/files/changes.ts";
import type { Commands } from "../../helpers/interview/interviewer.ts";
import { withAudience } from "../../helpers/prd/audience.ts";
import { storiesAfter } from "../../helpers/prd/numbering.ts";
import { PRD_FILE, readPrd } from "../../helpers/prd/read.ts";
import { serializePrd } from "../../helpers/prd/serialize.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import { prdProblems, refuseInvalidDraft, summarizeProblems } from "../../helpers/prd/validate.ts";
import { amendableScaffold } from "../../helpers/repo/amendable.ts";
import { planArchive } from "../../helpers/repo/archive.ts";
import type { Repo } from "../../helpers/repo/inspect.ts";
import { PROGRESS_FILE } from "../../helpers/repo/layout.ts";
import type { Plan } from "../actions/plan.ts";
import type { RalphAnswers } from "../answers.ts";
import { waysToRun } from "./messages.ts";

function prdOf(old: Prd, { description = "", audience = "", branch = "", stories = [] }: RalphAnswers): Prd {
  const described = { description: withAudience(description, audience), audience: audience || undefined };
  return { ...old, ...described, branchName: branch, userStories: storiesAfter([], stories) };
}

export function planNext(repo: Repo, answers: RalphAnswers, commands: Commands): Plan & { prd: Prd } {
  const { root, files } = repo;
  const { prd: old, runtime } = amendableScaffold(repo, commands.ralph, "The next feature");
  const prd = prdOf(old, answers);
  refuseInvalidDraft(prd);
  const archive = planArchive(repo, [PRD_FILE, PROGRESS_FILE]);
  return {
    root,
    archive: archive?.writes ?? [],
    removals: [],
    writes: [writeOf(files, PRD_FILE, serializePrd(prd))],
    guarded: [PRD_FILE],
    watched: [],
    checks: [{ name: "prd.json exists and is valid", problem: () => summarizeProblems(prdProblems(readPrd(root))) }],
    closingMessage:
      () => `✅ The next feature of ${prd.project} is ready. The agent, checks, settings, rules and lessons are kept.
   Branch:   ${prd.branchName} (the loop creates it)
   Archive:  ${archive?.folder}/

${waysToRun(root, prd, runtime)}`,
    prd,
  };
}
