// Asking a fresh agent for its verdict, in a checkout that is thrown away.
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { AgentResult } from "#core/agent.ts";
import { blame, type Fault } from "#core/blame.ts";
import { makeCommit, restoreFrom } from "#core/commits.ts";
import { at } from "#core/context.ts";
import { makeFolder, makeRunsFolder, readText } from "#core/files.ts";
import { changedBetween, changesBetween, git } from "#core/git.ts";
import { WORK_PATHS } from "#core/paths.ts";
import { duration } from "#core/text.ts";
import type { Story } from "../../../helpers/prd/types.ts";
import type { Evidence } from "../../../helpers/proof/experiments.ts";
import { LOCKFILES } from "../../../helpers/proof/manifests.ts";
import type { Call } from "../agents.ts";
import type { Controls } from "../controls.ts";
import type { Lane } from "../lanes/index.ts";
import { checkOut, setUp } from "../lanes/setup.ts";
import { mendWorktree } from "../lanes/worktree.ts";
import { treeOfWork } from "../work.ts";
import { type Answers, blankForm, readForm } from "./form.ts";
import { reviewPrompt } from "./prompt.ts";

export interface Subject {
  base: string;
  commit: string;
  evidence: Evidence;
}

export interface Question extends Subject {
  story: Story;
  controls: Controls;
  timeoutSeconds: number;
  problem?: string;
}

export type Reply = { agent: AgentResult } & (
  | { kind: "answered"; answers: Answers }
  | { kind: "unusable"; problem: string }
  /** The provider's fault or the set-up's, which says nothing of the story. */
  | { kind: "failed"; fault: Fault }
);

/** An agent obeys these as it starts, so the reviewer gets them as they were. The diff still shows the builder's changes. */
const LOADED_BY_AGENTS =
  /(^|\/)(CLAUDE|AGENTS|GEMINI)(\.\w+)?\.md$|^\.(claude|codex|gemini|cursor|continue|opencode|factory|agents)\/|^(\.mcp|opencode)\.json$|^\.github\/(copilot-)?instructions/;
const DIFF = ["diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames"];

/** The work under a message of ours, with prd.json as it was, since the builder's words are in both. */
function anonymousCommit(lane: Lane, { base, commit, story }: Question): string {
  const tree = treeOfWork(lane, base, changesBetween(lane, base, commit));
  return tree ? makeCommit(lane, base, tree, `review ${story.id}`) : base;
}

export async function askReviewer(
  lane: Lane,
  question: Question,
  start: (call: Call) => Promise<AgentResult>,
): Promise<Reply> {
  const { story, evidence, base, timeoutSeconds } = question;
  const commit = anonymousCommit(lane, question);
  checkOut(lane, commit);
  // A reviewer can still read, if the set-up fails this once.
  await setUp(lane);
  makeRunsFolder(lane.root);
  restoreFrom(
    lane,
    base,
    changedBetween(lane, base, commit).filter((file) => LOADED_BY_AGENTS.test(file)),
  );

  // No builder can know this name, so no form can be waiting there. Git does not ignore it, or gemini would not read it.
  const folder = `ralph-review-${commit.slice(0, 7)}-${randomBytes(4).toString("hex")}`;
  const [promptFile, diffFile, verdictFile] = [
    `${folder}/prompt.md`,
    `${folder}/change.diff`,
    at(lane, `${folder}/verdict.json`),
  ];
  const withoutLockfiles = LOCKFILES.map((name) => `:(exclude,glob)**/${name}`);
  const diff = git(lane, [...DIFF, base, commit, "--", ...WORK_PATHS, ...withoutLockfiles]);
  const stat = git(lane, [...DIFF, "--stat=120,90,100", base, commit]);
  const blank = blankForm(story.acceptanceCriteria, evidence.findings);
  makeFolder(at(lane, folder));
  writeFileSync(at(lane, diffFile), `${diff}\n`);
  writeFileSync(verdictFile, `${JSON.stringify(blank, null, 2)}\n`);
  writeFileSync(
    at(lane, promptFile),
    reviewPrompt(question.controls, { ...question, diff, stat, diffFile, verdictFile }),
  );

  const env = { RALPH_ROLE: "review", RALPH_VERDICT: verdictFile, RALPH_BRIEF: at(lane, promptFile) };
  const agent = await start({ promptFile, story, timeoutSeconds, env });
  const form = readForm(readText(verdictFile), blank);
  mendWorktree(lane);
  checkOut(lane, commit);
  if (!("problem" in form)) return { agent, kind: "answered", answers: form };
  // A reviewer that fails in a way that no rule knows has simply left no form.
  const fault = blame({ ...agent.symptoms, acted: true, claimed: false });
  if (fault && fault !== "story") return { agent, kind: "failed", fault };
  const timeout = `the reviewer ran out of its timeoutSeconds, ${duration(timeoutSeconds)}`;
  return { agent, kind: "unusable", problem: agent.timedOut ? timeout : form.problem };
}
