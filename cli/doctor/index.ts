// `plop-ralph doctor`: finds out now what would otherwise fail in the night.
import { relative } from "node:path";
import type { Command } from "commander";
import { type Context, newRunId } from "#core/context.ts";
import { signalEnding } from "#core/ending.ts";
import { makeRunsFolder } from "#core/files.ts";
import { resolveCommit, tryGit } from "#core/git.ts";
import { listenForSignals } from "#core/processes.ts";
import { findRunner, runnerArgs } from "#core/runner.ts";
import { refuseIfSigningFails, signsCommits } from "#core/signing.ts";
import { StandardStreams } from "#core/terminal.ts";
import type { Prd } from "../../helpers/prd/types.ts";
import type { Repo as Scaffold } from "../../helpers/repo/inspect.ts";
import { gitObstacles, runtimeWarnings } from "../../helpers/repo/readiness.ts";
import { unlistedEnvWarning } from "../../helpers/repo/worktree-include.ts";
import { UserError } from "../../helpers/user-error.ts";
import { readBacklogFile, readControls } from "../backlog/file.ts";
import { type Workplace, withBacklog } from "../backlog/open.ts";
import { Lanes } from "../run/lanes/index.ts";
import { COMMANDS } from "../run/run.ts";
import { type AgentChoice, allAgents, runSettings } from "../run/settings.ts";
import { runItself } from "../run/tip-checks.ts";
import { Examination } from "./examination.ts";
import { tryAgent, tryChecks, trySetUp } from "./in-lane.ts";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .summary("Check that a run could work here")
    .description(
      "Checks git, the runtime, signing, the set-up and the checks in a fresh worktree, and each agent's login with one tiny paid call. It exits 1 if any of them fails.",
    )
    .option("--no-call", "Start no agent, and so leave its login untested.")
    .action(({ call }) => withBacklog((place) => doctor(place, call)));
}

function refuseAny(problems: string[]): void {
  if (problems.length) throw new UserError(problems.join("\n"));
}

async function examineMachine(exam: Examination, context: Context, scaffold: Scaffold, log: string): Promise<void> {
  await exam.check("git", () => refuseAny(gitObstacles(context.root, context.branch)));
  if (!tryGit(context, ["var", "GIT_COMMITTER_IDENT"]).ok)
    exam.warn("git has no identity, so the loop commits as ralph. Set user.name and user.email with git config.");
  const [runtime] = scaffold.runtimes;
  if (runtime)
    await exam.check(`the runtime (${runtime.name})`, () => refuseAny(runtimeWarnings(context.root, runtime)));
  else exam.warn("There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta");
  if (signsCommits(context)) await exam.check("signing a commit", () => refuseIfSigningFails(context, log));
  else exam.pass("signing is off");
  const envWarning = unlistedEnvWarning(context);
  if (envWarning) exam.warn(envWarning);
}

/** Gives those that can be started, each once. */
async function examineAgents(exam: Examination, context: Context, prd: Prd): Promise<AgentChoice[]> {
  const [wrapper] = runSettings(prd).wrapper;
  const installed: AgentChoice[] = [];
  for (const agent of new Map(allAgents(prd, {}).map((one) => [JSON.stringify(one.runner), one])).values()) {
    const isThere = await exam.check(`${wrapper ?? agent.name} is installed`, () => {
      // A wrapper, such as a container, has a PATH of its own.
      findRunner(context, wrapper ? { command: wrapper, args: [] } : agent.runner);
      runnerArgs(context.terminal, agent.runner);
    });
    if (isThere) installed.push(agent);
  }
  return installed;
}

async function doctor({ repo }: Workplace, mayCall: boolean): Promise<void> {
  const terminal = new StandardStreams();
  const { prd, scaffold } = readBacklogFile(repo);
  const { checks } = readControls(repo, scaffold);
  const interruption = listenForSignals();
  const context = { ...repo, terminal, interruption, runId: newRunId(), branch: prd.branchName, onChild: () => {} };
  const user = runItself(context, "doctor");
  const exam = new Examination(terminal, interruption);
  makeRunsFolder(repo.root);
  exam.pass("prd.json and the prompt");
  await examineMachine(exam, context, scaffold, user.log);
  const agents = await examineAgents(exam, context, prd);

  const commit = scaffold.branch?.tip ?? resolveCommit(repo, "HEAD");
  if (!commit) exam.warn("There is no commit yet, so the set-up, the checks and the login are untested. Commit first.");
  else {
    await exam.unlessRefused("a fresh worktree", async () => {
      const lanes = new Lanes({ home: context, settings: () => runSettings(prd), guest: `doctor-${process.pid}` });
      const inLane = lanes.use("check", user, async (lane) => {
        const isReady = await exam.check(`the set-up, in a fresh worktree of ${commit.slice(0, 7)}`, () =>
          trySetUp(lane, commit),
        );
        if (!checks.length) exam.warn("There are no checks. Add one with: plop-ralph --rebuild-meta --check COMMAND");
        else if (isReady) await exam.check("the checks, in that worktree", () => tryChecks(lane, checks));
        for (const agent of mayCall ? agents : [])
          await exam.check(`${agent.name} answers`, () => tryAgent(lane, agent));
      });
      await inLane.finally(() => lanes.close());
    });
  }

  process.exitCode = signalEnding(interruption, COMMANDS)?.exitCode;
  if (process.exitCode) return;
  if (exam.failures)
    terminal.say(`\n${exam.failures} failed. The whole output is in ${relative(".", user.log)}`, "red");
  else terminal.say(`\nNothing failed.${mayCall ? "" : " No agent was started, so no login was tested."}`, "green");
  process.exitCode = exam.failures ? 1 : 0;
}
