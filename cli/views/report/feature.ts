// From each requirement to its stories, and to what the acceptance saw.

import { storiesCovering } from "../../../helpers/backlog/feature.ts";
import type { Prd } from "../../../helpers/backlog/types.ts";
import { evidenceImages } from "../../../helpers/history/evidence.ts";
import { requirementsOf } from "../../../helpers/plan/acceptance.ts";
import { countOf } from "../../../helpers/text/wording.ts";

export interface RequirementReport {
  text: string;
  stories: string[];
  /** Null if it was not tried. `evidence` then says why, or is null too if there has been no acceptance. */
  met: boolean | null;
  evidence: string | null;
}

export interface FeatureReport {
  request: string | null;
  requirements: RequirementReport[];
  nonGoals: string[];
  assumptions: string[];
  /** `isCurrent` is false once the code or the requirements have changed since. */
  acceptance: { agent: string; costUsd: number | null; rounds: number; isCurrent: boolean; images: string[] } | null;
}

export function featureReport(root: string, prd: Prd, isOutdated: boolean): FeatureReport | null {
  if (!prd.feature) return null;
  const { request = null, requirements, nonGoals = [], assumptions = [], acceptance } = prd.feature;
  const texts = requirements?.length || acceptance ? requirementsOf(prd) : [];
  const storiesOf = (text: string, index: number): string[] => {
    // In a backlog with no requirements, the acceptance asks about the stories' criteria.
    const stories = requirements?.length
      ? storiesCovering(prd, index + 1)
      : prd.userStories.filter((story) => story.acceptanceCriteria.includes(text));
    return stories.map(({ id }) => id);
  };
  return {
    request,
    requirements: texts.map((text, index) => {
      const { met = null, evidence = null } = acceptance?.requirements.find((verdict) => verdict.text === text) ?? {};
      return { text, stories: storiesOf(text, index), met: typeof met === "boolean" ? met : null, evidence };
    }),
    nonGoals,
    assumptions,
    acceptance: acceptance
      ? {
          agent: acceptance.agent,
          costUsd: acceptance.costUsd ?? null,
          rounds: acceptance.rounds,
          isCurrent: !isOutdated,
          images: evidenceImages(root, acceptance.seen),
        }
      : null,
  };
}

export function verdictOn({ met, evidence }: RequirementReport): string {
  if (evidence === null) return "not tried yet";
  if (met === null) return "could not be tried, so check it yourself";
  return met ? "met" : "not met";
}

export function describeAcceptance({ acceptance }: FeatureReport): string {
  if (!acceptance) return "";
  const { agent, rounds, isCurrent } = acceptance;
  const sentences = [`These were tried on the finished product by ${agent}.`];
  if (rounds > 0) sentences.push(`Gaps that it found became stories, in ${countOf(rounds, "round")}.`);
  if (!isCurrent)
    sentences.push("The code or the requirements have changed since, so try them again: plop-ralph accept");
  return sentences.join(" ");
}
