// The checkout in which a reviewer works: the story's code, the prompt and the form, and none of the builder's words.

import { createHash, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { describeFeature } from "../../backlog/feature.ts";
import type { Story } from "../../backlog/types.ts";
import { at } from "../../core/context.ts";
import { makeFolder, makeRunsFolder, readBytes } from "../../core/files.ts";
import { splitNul } from "../../core/git-output.ts";
import { PRD, WORK_PATHS } from "../../core/paths.ts";
import { formatPrd, withStory } from "../../core/prd.ts";
import { git, tryGit } from "../../git/client.ts";
import { makeCommit } from "../../git/commits.ts";
import { changedBetween } from "../../git/refs.ts";
import type { Range } from "../../proof/changes.ts";
import type { Evidence } from "../../proof/experiments.ts";
import { isDependencyFile, LOCKFILES } from "../../proof/manifests.ts";
import { isCode } from "../../proof/test-paths.ts";
import type { Controls } from "../controls.ts";
import { checkOut } from "../lanes/checkout.ts";
import type { Lane } from "../lanes/index.ts";
import { dropOwnObjects, restoreRepository } from "../lanes/repository.ts";
import { setUp } from "../lanes/setup.ts";
import type { Rejection } from "../proven.ts";
import { treeOfWork } from "../work-commits.ts";
import { restoreInstructions } from "./agent-instructions.ts";
import { type Diff, reviewPrompt } from "./review-prompt.ts";
import { usersNotes } from "./users-notes.ts";

export interface ReviewQuestion extends Range {
  story: Story;
  evidence: Evidence;
  controls: Controls;
  /** A commit whose history holds how the story's notes came to be. */
  tip: string;
  rejection?: Rejection;
  /** The tracked files that the checks change whenever they run. */
  rewrittenByChecks?: Set<string>;
}

export interface ReviewCheckout {
  promptFile: string;
  verdictFile: string;
  /** The files of code, or of the story's, that are no longer as the reviewer was given them. */
  editedFiles(): Promise<string[]>;
}

/** Whatever the user's settings, a file is called by its own name. */
const DIFF = [
  ...["-c", "core.quotePath=false", "diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames"],
  ...["--src-prefix=a/", "--dst-prefix=b/"],
];
const STAT = ["--stat=1000,900,100", "--stat-graph-width=20"];
const WITHOUT_LOCKFILES = LOCKFILES.map((name) => `:(exclude,glob)**/${name}`);
/** More would not fit on a command line. */
const MOST_NAMED_FILES = 200;

async function writeDiff(lane: Lane, { base, commit }: Range, paths: string[], diffFile: string): Promise<Diff> {
  const [diff, stat] = await Promise.all([
    git(lane, [...DIFF, base, commit, "--", ...paths, ...WITHOUT_LOCKFILES]),
    git(lane, [...DIFF, ...STAT, base, commit, "--", ...paths]),
  ]);
  writeFileSync(at(lane, diffFile), `${diff}\n`);
  return { diff, stat, diffFile };
}

/** Other stories may have landed since the rejection, so only this one's files are compared. */
async function writeDiffSince(lane: Lane, earlier: Range, now: Range, diffFile: string): Promise<Diff> {
  const lists = await Promise.all([earlier, now].map(({ base, commit }) => changedBetween(lane, base, commit)));
  const files = [...new Set(lists.flat())].map((file) => `:(literal)${file}`);
  const [everything = ".", ...exclusions] = WORK_PATHS;
  const paths = files.length && files.length <= MOST_NAMED_FILES ? files : [everything];
  return writeDiff(lane, { base: earlier.commit, commit: now.commit }, [...paths, ...exclusions], diffFile);
}

/** For each file that differs from `commit` on disk, a digest of what it holds. */
async function differences(lane: Lane, commit: string): Promise<Map<string, string>> {
  const listed = await tryGit(lane, ["diff", "--name-only", "--no-renames", "-z", commit, "--", ...WORK_PATHS]);
  const digestOf = (file: string): string =>
    createHash("sha256")
      .update(readBytes(at(lane, file)) ?? "")
      .digest("hex");
  return new Map(splitNul(listed.out).map((file) => [file, digestOf(file)]));
}

/** Puts the work, the prompt and a blank form in the lane. */
export async function layOutReview(
  lane: Lane,
  question: ReviewQuestion,
  form: string,
  problem: string | undefined,
): Promise<ReviewCheckout> {
  const { base, controls, rejection } = question;
  const story = { ...question.story, notes: (await usersNotes(lane, question.story, question.tip)) || undefined };
  // The builder's words are in its message and in prd.json, so the reviewer gets neither.
  restoreRepository(lane);
  await dropOwnObjects(lane);
  const commit = await makeCommit(lane, base, await treeOfWork(lane, base, question.commit), `review ${story.id}`);
  // A reviewer can still read, if the set-up fails this once.
  await setUp(lane, await checkOut(lane, commit));
  makeRunsFolder(lane.root);
  if (story.notes !== question.story.notes) writeFileSync(at(lane, PRD), formatPrd(withStory(controls.prd, story)));
  const changed = await changedBetween(lane, base, commit);
  const restored = await restoreInstructions(lane, base, changed);

  // No builder can know this name, so no form can be waiting there. Git does not ignore it, or gemini would not read it.
  const folder = `ralph-review-${commit.slice(0, 7)}-${randomBytes(4).toString("hex")}`;
  const [promptFile, verdictFile] = [`${folder}/prompt.md`, at(lane, `${folder}/verdict.json`)];
  makeFolder(at(lane, folder));
  writeFileSync(verdictFile, form);
  const diff = await writeDiff(lane, { base, commit }, WORK_PATHS, `${folder}/change.diff`);
  const earlier = rejection && {
    answers: rejection.answers,
    since: await writeDiffSince(lane, rejection, { base, commit }, `${folder}/since.diff`),
  };
  const { evidence } = question;
  const material = { ...diff, story, evidence, restored, earlier, verdictFile, problem };
  const about = { purpose: controls.prd.description, feature: describeFeature(controls.prd, story) };
  writeFileSync(at(lane, promptFile), reviewPrompt(controls, { ...material, ...about }));

  const given = await differences(lane, commit);
  // Running the checks or an install may change other files, and that is no edit of the code.
  const isJudged = (file: string): boolean =>
    (isCode(file) || changed.includes(file)) && !isDependencyFile(file) && !question.rewrittenByChecks?.has(file);
  const editedFiles = async (): Promise<string[]> => {
    restoreRepository(lane);
    const now = await differences(lane, commit);
    return [...now].filter(([file, digest]) => given.get(file) !== digest && isJudged(file)).map(([file]) => file);
  };
  return { promptFile, verdictFile, editedFiles };
}
