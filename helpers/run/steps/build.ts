// An agent builds the story in a lane, on the branch's tip and the story's earlier work.

import { copyFileSync, writeFileSync } from "node:fs";
import { at } from "../../core/context.ts";
import { makeRunsFolder, readText, remove } from "../../core/files.ts";
import type { Tree } from "../../core/git-output.ts";
import { fileList, unlessEmpty } from "../../core/journal.ts";
import { BRIEF, PRD, PROMPT, RUNS } from "../../core/paths.ts";
import { formatPrd } from "../../core/prd.ts";
import { refuseIfSigningFails } from "../../core/signing.ts";
import { secondsSince } from "../../core/text.ts";
import { verdict } from "../../core/verdict.ts";
import { committerFor, nameFiles } from "../../core/work.ts";
import { readTree } from "../../git/checkout.ts";
import { emptyTree, treeOnDisk } from "../../git/trees.ts";
import type { Failure, StepResult } from "../events.ts";
import { INTERRUPTED } from "../events.ts";
import { startAgent } from "../lanes/agent.ts";
import { assign, endAssignment, parkAbandonedWork, repairAndCollect } from "../lanes/assignment.ts";
import { checksFor } from "../lanes/checks.ts";
import { bringIgnoredFilesBack, noteIgnoredBefore, setIgnoredFilesAside } from "../lanes/ignored-files.ts";
import type { Lane } from "../lanes/index.ts";
import { layOutWork } from "../lanes/merge.ts";
import type { StartingPoint } from "../lanes/merge-or-revert.ts";
import { lendProgress } from "../lanes/progress.ts";
import { followCommits } from "../lanes/transfer.ts";
import type { Job } from "../ports.ts";
import { startOf } from "../queue/candidate.ts";
import { storiesBetween } from "../queue/landed.ts";
import { builders } from "../settings.ts";
import type { Work } from "../work.ts";
import { treeOfWork } from "../work-commits.ts";
import type { LaneBriefing } from "./brief.ts";
import { formatLaneBrief, SPARE_DRIVER, usableDriver } from "./brief.ts";
import { BUILD_PROMPT, buildPrompt, recentSubjects } from "./build-prompt.ts";
import type { StepContext } from "./context.ts";

const BUNDLED_DRIVER = new URL("../../../templates/ralph/ralph.js", import.meta.url);

const LANE_WIPED: Failure = { outcome: "unfinished", reason: "its lane was deleted before it had committed anything" };

async function findConflict(lane: Lane, base: string, tip: string, files: string[]): Promise<LaneBriefing["conflict"]> {
  if (!files.length) return undefined;
  const markersIn = (file: string): number[] =>
    readText(at(lane, file))
      .split("\n")
      .flatMap((line, index) => (line.startsWith("<<<<<<< ") ? index + 1 : []));
  const stories = await storiesBetween(lane, base, tip, files);
  return { stories, lines: new Map(files.map((file) => [file, markersIn(file)])) };
}

/** Gives the name of the prompt's file. */
async function writeInstructions(
  lane: Lane,
  job: Job,
  work: Work | undefined,
  conflicted: string[],
  uncommitted: string[],
): Promise<string> {
  const { controls } = job;
  const conflict = await findConflict(lane, work?.base ?? job.tip, job.tip, conflicted);
  remove(at(lane, RUNS));
  makeRunsFolder(lane.root);
  if (job.isTipInvalid) {
    writeFileSync(at(lane, PRD), formatPrd(controls.prd));
    writeFileSync(at(lane, PROMPT), controls.prompt);
  }
  const driver = usableDriver(lane);
  if (!driver) copyFileSync(BUNDLED_DRIVER, at(lane, SPARE_DRIVER));
  const briefing = { ...job, work, driver, uncommitted, conflict, progress: lendProgress(lane) };
  writeFileSync(at(lane, BRIEF), formatLaneBrief(briefing));
  const prompt = buildPrompt(briefing, await recentSubjects(lane, job.tip));
  if (prompt) writeFileSync(at(lane, BUILD_PROMPT), prompt);
  return prompt ? BUILD_PROMPT : PROMPT;
}

/** Tells one state of a lane's work from another. */
async function fingerprint(lane: Lane, { head, work }: Tree): Promise<string> {
  return work.length ? `${head} ${await treeOfWork(lane, head, await treeOnDisk(lane))}` : head;
}

export async function build(context: StepContext, job: Job, earlier: Work | undefined): Promise<StepResult> {
  const { home, lanes } = context;
  // The signing key may expire, so test it before each build.
  if (context.signsCommits) await refuseIfSigningFails({ ...home, onChild() {} }, await emptyTree(home), job.log);
  const start = await startOf(context, job, job.tip);
  if ("outcome" in start) return { kind: "failed", failure: start };
  return lanes.use("build", job, (lane) => buildInLane(context, job, lane, start, earlier), { number: job.lane });
}

async function buildInLane(
  context: StepContext,
  job: Job,
  lane: Lane,
  start: StartingPoint,
  earlier: Work | undefined,
): Promise<StepResult> {
  const { story, past } = job;
  const tip = start.commit;
  await parkAbandonedWork(lane);
  const conflicts = await layOutWork(lane, tip, earlier, tip === job.tip);
  const conflicted = [...new Set([...start.conflicts, ...(earlier?.conflicted ?? []), ...conflicts])];
  const work = earlier && { ...earlier, conflicted: unlessEmpty(conflicted) };
  const assignment = { story, past, tip, conflicted };
  const before = await readTree(lane);
  noteIgnoredBefore(lane, before.ignored);
  if (earlier) await bringIgnoredFilesBack(lane, story.id);
  const fingerprintBefore = await fingerprint(lane, before);
  let head: string | undefined;

  const reply = await job.agents.call({
    role: "build",
    story: story.id,
    choices: builders(job.controls.prd, context.flags, story, past.attempts),
    interruption: job.interruption,
    onWait: (wait) => job.setPhase("waiting", wait),
    async run(agent) {
      const promptFile = await writeInstructions(lane, job, work, conflicted, before.work);
      assign(lane, assignment);
      const facts = { agent: agent.name, base: earlier?.base ?? tip };
      await job.report({ kind: "agent-started", tip, folder: lane.root, work, facts });
      job.setPhase("building");
      const { fallbacks, escalation } = job.controls.prd.loop ?? {};
      if (fallbacks?.length || escalation) job.terminal.print(`  built by ${agent.name}`, "dim");
      const began = Date.now();
      const env = { RALPH_ROLE: "build", GIT_COMMITTER_NAME: committerFor({ name: context.committer }, story.id) };
      const call = { promptFile, story, timeoutSeconds: checksFor(job.controls, story).timeoutSeconds, env };
      const commits = followCommits(lane, tip, (commit) => {
        head = commit;
        return job.report({ kind: "agent-committed", commit });
      });
      const result = await startAgent(lane, agent, call).finally(commits.stop);
      const usage = unlessEmpty(result.usage);
      await job.report({ kind: "agent-ended", role: "build", agent: agent.name, seconds: secondsSince(began), usage });
      return result;
    },
    async read() {
      const found = await repairAndCollect(lane, assignment, head);
      const claimed = found?.status === "passed" || found?.status === "blocked";
      const acted = !found || claimed || (await fingerprint(lane, found.tree)) !== fingerprintBefore;
      return { answer: found, isComplete: found?.isClaimed || found?.status === "blocked", acted, claimed };
    },
  });
  if (reply.kind !== "answered")
    return { kind: "failed", failure: { ...INTERRUPTED, reason: "reason" in reply ? reply.reason : "" } };
  const { answer: found, result, fault, reachedShare } = reply;
  if (!found) return { kind: "built", work: earlier, isClaimed: false, note: "", failure: LANE_WIPED };

  const aside = await setIgnoredFilesAside(lane, story.id, found.ignored);
  if (aside)
    job.terminal.print(
      `  In no commit since git ignores it, and kept in ${aside}: ${nameFiles(found.ignored)}`,
      "yellow",
    );
  endAssignment(lane);

  const facts = { ...found.facts, ignored: unlessEmpty(fileList(found.ignored)) };
  const built = { kind: "built" as const, work: found.work, isClaimed: found.isClaimed, note: found.note, facts };
  if (job.interruption.aborted) return { ...built, failure: INTERRUPTED };
  const { outcome, reason } = verdict({ ...found, fault, timedOut: result.timedOut });
  if (outcome === "passed") return built;
  if (reachedShare)
    return { ...built, failure: { outcome, reason: "the agent reached its share of the budget", reachedShare } };
  if (outcome === "no-change") return { ...built, isClaimed: true, work: { ...found.work, isAlreadyDone: true } };
  return { ...built, failure: { outcome, reason, tail: result.tail } };
}
