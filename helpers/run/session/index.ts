// One run, from taking the lock to the summary.

import { writeFileSync } from "node:fs";
import type { Prd } from "../../backlog/types.ts";
import type { Context, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import type { Ending } from "../../core/ending.ts";
import { errorEnding } from "../../core/ending.ts";
import { remove } from "../../core/files.ts";
import { record, unlessEmpty } from "../../core/journal.ts";
import { COMPLETE } from "../../core/paths.ts";
import { secondsSince, timestamp } from "../../core/text.ts";
import { Coordinator } from "../coordinator.ts";
import { openMailbox } from "../mailbox.ts";
import { Notifier } from "../output/notify.ts";
import { Reporter } from "../output/reporter.ts";
import type { View } from "../output/view.ts";
import { runSettings } from "../settings.ts";
import { stepsIn } from "../steps/index.ts";
import { stayAwake } from "./awake.ts";
import type { Parts, Setup } from "./parts.ts";
import { withParts } from "./parts.ts";

export interface Launch extends Setup {
  view: View;
  /** Called once the run has its branch, and before anything starts. */
  onStart(context: Context, prd: Prd): Promise<void>;
  /** Called once the journal has the end of the run. Gives the figures that it printed. */
  onEnd(context: Context, prd: Prd, ending: Ending): Promise<string>;
}

/** Gives the exit code. What is refused before the run has begun is thrown, and leaves no line in the journal. */
export async function runSession(repo: Repo, launch: Launch): Promise<number> {
  return withParts(repo, launch, async (context, parts) => {
    remove(at(context, COMPLETE));
    const letSleep = stayAwake(launch.view, context.env);
    return runCoordinator(context, launch, parts).finally(letSleep);
  });
}

async function runCoordinator(context: Context, launch: Launch, parts: Parts): Promise<number> {
  const { steps, branch, ledger, board } = parts;
  const { flags, view } = launch;
  const began = Date.now();
  const prd = (): Prd => branch.snapshot.controls.prd;
  const notifier = new Notifier(context);
  const { maxIterations, jobs } = runSettings(prd(), flags);
  record(context, "run-start", {
    runtime: "run",
    maxIterations: Number.isFinite(maxIterations) ? maxIterations : undefined,
    jobs,
  });
  await launch.onStart(context, prd());

  const ports = {
    branch,
    steps: stepsIn(steps),
    output: new Reporter(context, view, board, (notice) => notifier.send(prd(), notice)),
    mailbox: openMailbox(context),
    interruption: context.interruption,
  };
  const night = await new Coordinator(ports, ledger, flags, context.runId).run();
  const ending = await publishRest(parts, night.ending);

  const { reason, exitCode, message } = ending;
  const { limits, flakes, flagged } = night.totals;
  const seconds = secondsSince(began);
  view.close();
  if (reason === "complete" && prd().userStories.every(({ status }) => status === "passed"))
    writeFileSync(at(context, COMPLETE), `${timestamp()}\n`);
  record(context, "run-end", { reason, exitCode, seconds, message, limits, flakes: unlessEmpty(flakes) });
  const summary = await launch.onEnd(context, prd(), ending);
  notifier.send(prd(), { event: "end", message, reason, exitCode, seconds, flagged, summary });
  await notifier.finish();
  return exitCode;
}

/** The user's last edits, the scaffold if no story landed, and the work of the open stories are not pushed yet. */
async function publishRest({ branch, ledger, backups }: Parts, ending: Ending): Promise<Ending> {
  const mayPublish = ending.reason !== "signal" && ending.reason !== "error";
  const published = mayPublish ? await branch.publish().then(() => ending, errorEnding) : ending;
  await backups?.finish(ending.reason === "signal" ? [] : ledger.all());
  return published;
}
