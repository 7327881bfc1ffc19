// Asking a fresh agent for its verdict, in a checkout that is thrown away.

import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { AgentChoice } from "../../agents/chosen.ts";
import { dropImportsOf, isLoadedByAgents, WITHOUT_SHARED_MEMORY } from "../../agents/instructions.ts";
import type { AgentPool, AgentTask, Reply } from "../../agents/pool.ts";
import type { Story } from "../../backlog/types.ts";
import { at } from "../../core/context.ts";
import type { Usage } from "../../core/events.ts";
import { makeFolder, makeRunsFolder, readText } from "../../core/files.ts";
import { splitNul } from "../../core/git-output.ts";
import { unlessEmpty } from "../../core/journal.ts";
import { WORK_PATHS } from "../../core/paths.ts";
import { duration, secondsSince } from "../../core/text.ts";
import { git } from "../../git/client.ts";
import { makeCommit } from "../../git/commits.ts";
import { changedBetween } from "../../git/refs.ts";
import { restoreFiles } from "../../git/trees.ts";
import type { Range } from "../../proof/changes.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { LOCKFILES } from "../../proof/manifests.ts";
import type { Controls } from "../controls.ts";
import { startAgent } from "../lanes/agent.ts";
import { checkOut } from "../lanes/checkout.ts";
import { checksFor } from "../lanes/checks.ts";
import type { Lane } from "../lanes/index.ts";
import { dropOwnObjects, restoreRepository } from "../lanes/repository.ts";
import { setUp } from "../lanes/setup.ts";
import { treeOfWork } from "../work-commits.ts";
import type { Answers } from "./review-form.ts";
import { blankForm, readForm } from "./review-form.ts";
import { reviewPrompt } from "./review-prompt.ts";

export interface ReviewQuestion extends Range {
  story: Story;
  evidence: Evidence;
  controls: Controls;
}

export interface Reviewing extends Pick<AgentTask<Answers>, "choices" | "onWait"> {
  agents: AgentPool;
  onStart?(): void;
  onEnd(agent: AgentChoice, seconds: number, usage: Usage | undefined): Promise<void> | void;
}

const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames"];

/** Puts the work, the prompt and a blank form in the lane. Gives the names of the last two. */
async function layOutReview(
  lane: Lane,
  question: ReviewQuestion,
  form: string,
  problem: string | undefined,
): Promise<{ promptFile: string; verdictFile: string }> {
  const { story, base } = question;
  // The builder's words are in its message and in prd.json, so the reviewer gets neither.
  restoreRepository(lane);
  await dropOwnObjects(lane);
  const commit = await makeCommit(lane, base, await treeOfWork(lane, base, question.commit), `review ${story.id}`);
  // A reviewer can still read, if the set-up fails this once.
  await setUp(lane, await checkOut(lane, commit));
  makeRunsFolder(lane.root);
  const changed = await changedBetween(lane, base, commit);
  // An agent obeys these as it starts, so the reviewer gets them as they were. The diff still shows the changes.
  await restoreFiles(lane, base, changed.filter(isLoadedByAgents));
  const tracked = splitNul(await git(lane, ["ls-files", "-z"]));
  dropImportsOf(
    changed.filter((file) => !isLoadedByAgents(file)),
    lane.root,
    tracked,
  );

  const withoutLockfiles = LOCKFILES.map((name) => `:(exclude,glob)**/${name}`);
  const [diff, stat] = await Promise.all([
    git(lane, [...DIFF, base, commit, "--", ...WORK_PATHS, ...withoutLockfiles]),
    git(lane, [...DIFF, "--stat=120,90,100", base, commit]),
  ]);
  // No builder can know this name, so no form can be waiting there. Git does not ignore it, or gemini would not read it.
  const folder = `ralph-review-${commit.slice(0, 7)}-${randomBytes(4).toString("hex")}`;
  const [promptFile, diffFile] = [`${folder}/prompt.md`, `${folder}/change.diff`];
  const verdictFile = at(lane, `${folder}/verdict.json`);
  makeFolder(at(lane, folder));
  writeFileSync(at(lane, diffFile), `${diff}\n`);
  writeFileSync(verdictFile, form);
  const prompt = reviewPrompt(question.controls, { ...question, diff, stat, diffFile, verdictFile, problem });
  writeFileSync(at(lane, promptFile), prompt);
  return { promptFile, verdictFile };
}

export function askReviewer(lane: Lane, question: ReviewQuestion, reviewing: Reviewing): Promise<Reply<Answers>> {
  const { story, evidence, controls } = question;
  const { timeoutSeconds } = checksFor(controls, story);
  const blank = blankForm(story.acceptanceCriteria, evidence.findings);
  const blankText = `${JSON.stringify(blank, null, 2)}\n`;
  let formText = blankText;

  return reviewing.agents.call<Answers>({
    ...reviewing,
    role: "review",
    story: story.id,
    interruption: lane.interruption,
    async run(agent, problem) {
      if (problem) lane.terminal.print(`  The review's form is unusable: ${problem}. Asking once more.`, "yellow");
      reviewing.onStart?.();
      const began = Date.now();
      const { promptFile, verdictFile } = await layOutReview(lane, question, blankText, problem);
      const env = {
        ...WITHOUT_SHARED_MEMORY,
        RALPH_ROLE: "review",
        RALPH_VERDICT: verdictFile,
        RALPH_BRIEF: at(lane, promptFile),
      };
      const hasAnswered = (): boolean => readText(verdictFile) !== blankText;
      const result = await startAgent(lane, agent, { promptFile, story, timeoutSeconds, env, hasAnswered });
      formText = readText(verdictFile);
      await reviewing.onEnd(agent, secondsSince(began), unlessEmpty(result.usage));
      return result;
    },
    async read({ symptoms, timedOut }) {
      const form = readForm(formText, blank, (text) => lane.secrets.mask(text));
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
