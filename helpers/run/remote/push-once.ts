// Pushing the branch as it is, for a command that may run beside a run. Its commits may be a driver's, or the user's own.

import { join } from "node:path";
import type { Context } from "../../core/context.ts";
import { makeRunsFolder } from "../../core/files.ts";
import { splitLines } from "../../core/git-output.ts";
import { settingsOf } from "../../core/prd.ts";
import { indentedText } from "../../core/text.ts";
import { refuse } from "../../core/user-error.ts";
import { git } from "../../git/client.ts";
import { isHook } from "../../git/own-commits.ts";
import { isAncestor } from "../../git/refs.ts";
import { emptyTree } from "../../git/trees.ts";
import type { Controls } from "../controls.ts";
import { runPrePush } from "../lanes/hooks.ts";
import { Lanes, logContext } from "../lanes/index.ts";
import { readSource } from "../lanes/source.ts";
import { Secrets } from "../secrets/index.ts";
import { laneSettings } from "../settings.ts";
import { describeRefusal, secretIn, unpushedSubmodule } from "../steps/vet.ts";
import { TOKEN_VARIABLE } from "./connection.ts";
import { Origin } from "./origin.ts";
import { refuseRewrittenHistory } from "./rewrites.ts";

export interface Push {
  controls: Controls;
  tip: string;
  /** A commit of the base branch that the remote has, if this clone has one. */
  base?: string;
}

const NOTHING_PUSHED = "Nothing was pushed.";

function refuseBehind({ branch }: Context, { name }: Origin): never {
  refuse(
    `${name}/${branch} has commits that ${branch} here lacks. ${NOTHING_PUSHED}`,
    `Merge them in, then run this again: plop-ralph sync ${name}/${branch}`,
  );
}

/** Each commit is looked at, since one that takes a secret out again leaves it in the history. */
async function refuseUnfitCommits(context: Context, origin: Origin, { tip, base }: Push): Promise<void> {
  const published = [origin.tip, base ?? ""].filter(Boolean);
  const secrets = new Secrets(context, published);
  const [source] = await Promise.all([readSource(context), secrets.load()]);
  const listing = ["rev-list", "--reverse", "--parents", tip, "--not", `--remotes=${origin.name}`, ...published, "--"];
  for (const line of splitLines(await git(context, listing))) {
    const [commit = "", parent = await emptyTree(context)] = line.split(" ");
    const work = { base: parent, commit };
    const secret = await secretIn({ home: context, secrets, source }, work);
    if (secret)
      refuse(
        `${commit.slice(0, 7)} cannot be pushed: ${secret.reason}. ${NOTHING_PUSHED}`,
        `That is the value of a variable in your environment, or in a file such as .env. Take it out of the branch's history.\nIf it is no secret, push it yourself and then run this again: git push ${origin.name} ${context.branch}`,
      );
    const submodule = await unpushedSubmodule({ home: context, source }, work);
    if (submodule) refuse(`${commit.slice(0, 7)} cannot be pushed: ${submodule.reason}.`, "Then run this again.");
  }
}

/** It runs in a lane, since the checkout may be on another branch or have uncommitted work. */
async function refuseIfHookObjects(context: Context, origin: Origin, { controls, tip }: Push): Promise<void> {
  if (!isHook(join((await readSource(context)).hooksFolder, "pre-push"))) return;
  context.terminal.print("Running your pre-push hook.");
  const lanes = new Lanes({ home: context, settings: () => laneSettings(controls), guest: `push-${process.pid}` });
  const objection = await lanes
    .use("check", logContext(context, "push"), (lane) => runPrePush(lane, tip, origin.target()))
    .finally(() => lanes.close());
  if (objection && !context.interruption.aborted)
    refuse(
      `${context.branch} cannot be pushed: ${describeRefusal(objection)}.\n${indentedText(objection.tail ?? "")}`,
      "Fix that, then run this again.",
    );
}

/** It only moves the remote's branch forward. Gives the remote's name, unless that had the tip already. */
export async function pushOnce(given: Context, push: Push): Promise<string | undefined> {
  const { [TOKEN_VARIABLE]: token, ...env } = given.env;
  const context = { ...given, env };
  const { controls, tip } = push;
  makeRunsFolder(context.root);
  const origin = await Origin.connect(context, token, {
    settings: () => settingsOf(controls.prd),
    mayWait: () => false,
  });
  if (origin.tip === tip) return undefined;
  await refuseRewrittenHistory(context, origin, tip, origin.tip);
  if (origin.tip && !(await isAncestor(context, origin.tip, tip))) refuseBehind(context, origin);
  await refuseUnfitCommits(context, origin, push);
  await refuseIfHookObjects(context, origin, push);
  if (context.interruption.aborted) refuse(`Interrupted. ${NOTHING_PUSHED}`, "");

  const pushed = await origin.push(tip, origin.tip);
  if (pushed === "moved") refuseBehind(context, origin);
  if (pushed !== "taken") origin.connection.refuse(["push"], pushed);
  return origin.name;
}
