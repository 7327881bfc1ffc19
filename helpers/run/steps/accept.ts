// A fresh agent uses the finished product as its user would, and says which requirements it meets.

import { copyFileSync, existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { describeFeature } from "../../backlog/feature.ts";
import { at } from "../../core/context.ts";
import { makeFolder, remove } from "../../core/files.ts";
import { RUNS } from "../../core/paths.ts";
import { indented, secondsSince } from "../../core/text.ts";
import { evidenceFolder, IMAGE_TYPES } from "../../history/evidence.ts";
import { productAt } from "../../history/product.ts";
import { blankAcceptance, readAcceptanceForm, requirementsOf, unmetIn } from "../../plan/acceptance.ts";
import { OVERRIDES_FOLDER } from "../../scaffold/prompt/customization.ts";
import { bundledTemplate, fillTemplate } from "../../scaffold/prompt/template.ts";
import { countOf } from "../../text/wording.ts";
import type { Controls } from "../controls.ts";
import { NO_STORY } from "../lanes/agent.ts";
import { logContext } from "../lanes/index.ts";
import { prepare } from "../lanes/setup.ts";
import type { AcceptJob, AcceptResult } from "../ports.ts";
import { reviewers } from "../settings.ts";
import type { StepContext } from "./context.ts";
import { askForForm, makeFormFolder, requestForPrompt } from "./form.ts";

const MOST_IMAGES = 12;
const LARGEST_IMAGE = 2 * 2 ** 20;

export function acceptPrompt({ prd, rules, checks, acceptTemplate }: Controls, values: Record<string, string>): string {
  const all = {
    FEATURE: describeFeature(prd, NO_STORY),
    RULES: rules.trim(),
    CHECKS: indented(checks, Infinity),
    REQUEST: "",
    EVIDENCE_FOLDER: "",
    VERDICT_FILE: "",
    PROBLEM: "",
    ...values,
  };
  return fillTemplate(acceptTemplate ?? bundledTemplate("accept.md.hbs"), `${OVERRIDES_FOLDER}/accept.md.hbs`, all)
    .text;
}

function keepImages(from: string, to: string): void {
  const isImage = (name: string): boolean => {
    const stats = lstatSync(join(from, name));
    return stats.isFile() && stats.size <= LARGEST_IMAGE && extname(name).toLowerCase() in IMAGE_TYPES;
  };
  const names = existsSync(from) ? readdirSync(from).filter(isImage).slice(0, MOST_IMAGES) : [];
  remove(dirname(to));
  if (names.length) makeFolder(to);
  for (const name of names) copyFileSync(join(from, name), join(to, name));
}

export async function accept({ home, lanes, flags }: StepContext, job: AcceptJob): Promise<AcceptResult> {
  const { tip, controls } = job;
  const { prd } = controls;
  const seen = await productAt(home, tip, prd);
  const last = prd.feature?.acceptance;
  // What kept the agent from trying something, such as a missing database, may have changed outside the code.
  const triesAgain = flags.acceptOnly && last?.requirements.some(({ met }) => met === null);
  if (last?.seen === seen && !triesAgain) {
    home.terminal.print("The code and the requirements are as the last acceptance saw them, so its result stands.");
    return { kind: "known", acceptance: last };
  }

  const requirements = requirementsOf(prd);
  const choices = reviewers(prd, flags);
  home.terminal.print(
    `Having ${choices[0]?.name} use the finished product, to try ${countOf(requirements.length, "requirement")}.`,
    "bold",
  );
  const began = Date.now();
  const user = { ...logContext(home, `accept-${seen.slice(0, 7)}`), mayWait: job.mayWait };
  return lanes.use("review", user, async (lane): Promise<AcceptResult> => {
    await prepare(lane, tip);
    const folder = makeFormFolder(lane, "accept");
    const images = join(folder, "evidence");
    makeFolder(images);
    const REQUEST = requestForPrompt(folder, prd.feature?.request ?? prd.description);
    const { reply, agent, usage } = await askForForm(lane, {
      ...{ role: "accept", agents: job.agents, choices, folder, env: { RALPH_EVIDENCE: images } },
      form: blankAcceptance(requirements),
      prompt: (values) => acceptPrompt(controls, { ...values, REQUEST, EVIDENCE_FOLDER: images }),
      read: (text) => readAcceptanceForm(text, requirements),
    });
    const log = `${RUNS}/${basename(user.log)}`;
    const entry = agent ? { agent, usage, log, seconds: secondsSince(began) } : undefined;
    if (reply.kind === "stopped") return { kind: "stopped", reason: reply.reason, entry };
    if (reply.kind === "unusable") return { kind: "unusable", problem: reply.problem, log: user.log, entry };
    keepImages(images, at(home, evidenceFolder(seen)));
    const verdicts = reply.answer.map((verdict) => ({ ...verdict, evidence: lane.secrets.mask(verdict.evidence) }));
    const acceptance = { seen, agent, costUsd: usage?.costUsd, requirements: verdicts };
    const unmet = unmetIn(acceptance).map(({ text }) => text);
    return { kind: "new", acceptance, entry: entry && { ...entry, unmet } };
  });
}
