// `plop-ralph doctor`: finds out now what would otherwise fail in the night.

import { relative } from "node:path";
import type { Command } from "commander";
import type { AgentChoice } from "../helpers/agents/chosen.ts";
import type { Prd } from "../helpers/backlog/types.ts";
import { type Context, newRunId } from "../helpers/core/context.ts";
import { signalEnding } from "../helpers/core/ending.ts";
import { makeRunsFolder } from "../helpers/core/files.ts";
import { listenForSignals } from "../helpers/core/processes.ts";
import { refuseIfSigningFails } from "../helpers/core/signing.ts";
import { StandardStreams } from "../helpers/core/terminal.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { tryGit } from "../helpers/git/client.ts";
import { signsCommits } from "../helpers/git/commits.ts";
import { emptyTree } from "../helpers/git/trees.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { controlsOf, readBacklogFile } from "../helpers/run/backlog-file.ts";
import { rememberGreen } from "../helpers/run/checks/greens.ts";
import { tryAgent, tryChecks } from "../helpers/run/doctor.ts";
import { COMMANDS } from "../helpers/run/endings.ts";
import { Lanes, logContext } from "../helpers/run/lanes/index.ts";
import { prepare } from "../helpers/run/lanes/setup.ts";
import { expectedTip } from "../helpers/run/session/enter-branch.ts";
import { refuseUnlessInstalled } from "../helpers/run/session/preflight.ts";
import { allAgents, runSettings } from "../helpers/run/settings.ts";
import type { RepoSnapshot as Scaffold } from "../helpers/scaffold/inspect.ts";
import { gitObstacles, runtimeWarnings } from "../helpers/scaffold/readiness.ts";
import { Examination } from "./views/examination.ts";
import { withBacklog } from "./workplace.ts";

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
  await exam.check("git", () => refuseAny(gitObstacles(scaffold.git, context.branch)));
  if (!(await tryGit(context, ["var", "GIT_COMMITTER_IDENT"])).ok)
    exam.warn("git has no identity, so the loop commits as ralph. Set user.name and user.email with git config.");
  const [runtime] = scaffold.runtimes;
  if (runtime)
    await exam.check(`the runtime (${runtime.name})`, () => refuseAny(runtimeWarnings(context.root, runtime)));
  else exam.warn("There is no driver in .ralph/. Write one with: plop-ralph --rebuild-meta");
  if (await signsCommits(context))
    await exam.check("signing a commit", async () => refuseIfSigningFails(context, await emptyTree(context), log));
  else exam.pass("signing is off");
  if (scaffold.git.envWarning) exam.warn(scaffold.git.envWarning);
}

/** Gives those that can be started, each once. */
async function examineAgents(exam: Examination, context: Context, prd: Prd): Promise<AgentChoice[]> {
  const [wrapper] = runSettings(prd).wrapper;
  const installed: AgentChoice[] = [];
  for (const agent of new Map(allAgents(prd, {}).map((one) => [JSON.stringify(one.runner), one])).values()) {
    const isThere = await exam.check(`${wrapper ?? agent.name} is installed`, () =>
      refuseUnlessInstalled(context, prd, agent),
    );
    if (isThere) installed.push(agent);
  }
  return installed;
}

async function doctor({ repo }: CommandContext, mayCall: boolean): Promise<void> {
  const terminal = new StandardStreams();
  const { prd, scaffold } = await readBacklogFile(repo);
  const { checks } = await controlsOf(scaffold);
  const interruption = listenForSignals();
  const context = { ...repo, terminal, interruption, runId: newRunId(), branch: prd.branchName, onChild: () => {} };
  const user = logContext(context, "doctor");
  const exam = new Examination(terminal, interruption);
  makeRunsFolder(repo.root);
  exam.pass("prd.json and the prompt");
  await examineMachine(exam, context, scaffold, user.log);
  const agents = await examineAgents(exam, context, prd);

  const commit = scaffold.branch?.tip ?? (await expectedTip(context));
  if (!commit) exam.warn("There is no commit yet, so the set-up, the checks and the login are untested. Commit first.");
  else {
    await exam.unlessRefused("a fresh lane", async () => {
      const lanes = new Lanes({ home: context, settings: () => runSettings(prd), guest: `doctor-${process.pid}` });
      const inLane = lanes.use("check", user, async (lane) => {
        const isReady = await exam.check("the set-up, in a fresh lane", () => prepare(lane, commit));
        if (!checks.length) exam.warn("There are no checks. Add one with: plop-ralph --rebuild-meta --check COMMAND");
        else if (isReady)
          await exam.check("the checks, in that lane", () =>
            tryChecks(lane, checks).then(() =>
              lane.interruption.aborted ? undefined : rememberGreen(lanes, commit, checks),
            ),
          );
        for (const agent of mayCall ? agents : [])
          await exam.check(`${agent.name} answers`, () => tryAgent(lane, agent));
      });
      await inLane.finally(() => lanes.close());
    });
  }

  process.exitCode = signalEnding(interruption, COMMANDS)?.exitCode;
  if (process.exitCode) return;
  if (exam.failures)
    terminal.print(`\n${exam.failures} failed. The whole output is in ${relative(".", user.log)}`, "red");
  else terminal.print(`\nNothing failed.${mayCall ? "" : " No agent was started, so no login was tested."}`, "green");
  process.exitCode = exam.failures ? 1 : 0;
}
