// Asking a fresh agent for its verdict, in a checkout that is thrown away.

import type { AgentChoice } from "../../agents/chosen.ts";
import { WITHOUT_SHARED_MEMORY } from "../../agents/instructions.ts";
import type { AgentPool, AgentTask, Reply } from "../../agents/pool.ts";
import { wasFoundWrong } from "../../backlog/notes.ts";
import { at } from "../../core/context.ts";
import type { Usage } from "../../core/events.ts";
import { readText } from "../../core/files.ts";
import { unlessEmpty } from "../../core/journal.ts";
import { duration, secondsSince } from "../../core/text.ts";
import { nameFiles } from "../../core/work.ts";
import { startAgent } from "../lanes/agent.ts";
import { checksFor } from "../lanes/checks.ts";
import type { Lane } from "../lanes/index.ts";
import { layOutReview, type ReviewQuestion } from "./review-checkout.ts";
import type { Answers } from "./review-form.ts";
import { blankForm, readForm } from "./review-form.ts";

export interface Reviewing extends Pick<AgentTask<Answers>, "choices" | "onWait"> {
  agents: AgentPool;
  onStart?(): void;
  onEnd(agent: AgentChoice, seconds: number, usage: Usage | undefined): Promise<void> | void;
}

/** The story's own criteria were found met once already, so they alone would let it pass unchanged. */
const IS_FIXED = "What the user found wrong, as their notes say, is fixed";

export function askReviewer(lane: Lane, question: ReviewQuestion, reviewing: Reviewing): Promise<Reply<Answers>> {
  const { story, evidence, controls, rejection } = question;
  const { timeoutSeconds } = checksFor(controls, story);
  const criteria = [...story.acceptanceCriteria, ...(wasFoundWrong(story) ? [IS_FIXED] : [])];
  const blank = blankForm(criteria, evidence.findings, rejection?.answers);
  const blankText = `${JSON.stringify(blank, null, 2)}\n`;
  let left = { formText: blankText, edited: [] as string[], isLastTry: false };

  return reviewing.agents.call<Answers>({
    ...reviewing,
    role: "review",
    story: story.id,
    interruption: lane.interruption,
    async run(agent, problem) {
      if (problem) lane.terminal.print(`  The review's form is unusable: ${problem}. Asking once more.`, "yellow");
      reviewing.onStart?.();
      const began = Date.now();
      const { promptFile, verdictFile, editedFiles } = await layOutReview(lane, question, blankText, problem);
      const env = {
        ...WITHOUT_SHARED_MEMORY,
        RALPH_ROLE: "review",
        RALPH_VERDICT: verdictFile,
        RALPH_BRIEF: at(lane, promptFile),
      };
      const hasAnswered = (): boolean => readText(verdictFile) !== blankText;
      const result = await startAgent(lane, agent, { promptFile, story, timeoutSeconds, env, hasAnswered });
      left = { formText: readText(verdictFile), edited: await editedFiles(), isLastTry: problem !== undefined };
      await reviewing.onEnd(agent, secondsSince(began), unlessEmpty(result.usage));
      return result;
    },
    async read({ symptoms, timedOut }) {
      const { formText, edited, isLastTry } = left;
      const form = edited.length
        ? { problem: `the reviewer changed ${nameFiles(edited)}, so its verdict was on other code` }
        : readForm(formText, blank, { rules: controls.rules, mask: (text) => lane.secrets.mask(text), isLastTry });
      // A reviewer whose program fails says nothing of the story, however far it got.
      const acted = formText !== blankText && !symptoms.exitCode && !symptoms.errorEvent;
      if (!("problem" in form) && !lane.interruption.aborted)
        return { answer: form, isComplete: true, acted, claimed: true };
      const timeout = `the reviewer ran out of its timeoutSeconds, ${duration(timeoutSeconds)}`;
      const problem = "problem" in form && !timedOut ? form.problem : timeout;
      return { problem, acted: acted || timedOut, claimed: false };
    },
  });
}
