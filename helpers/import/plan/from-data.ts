// What JSON, YAML or front matter says about the project as a whole.
import { isBranchName } from "../../backlog/branch-name.ts";
import { isRecord } from "../../backlog/foreign.ts";
import type { LoopSettings } from "../../backlog/types.ts";
import type { Reading, Remark } from "../draft.ts";
import { commandsOf, isSentence } from "../story/commands.ts";
import { dataTextOf, isBookkeeping, isEmpty, textOf } from "../story/values.ts";
import { oneLine, wordCount } from "../strings.ts";
import type { Prefill } from "../types.ts";
import { fieldOf } from "../words/fields.ts";
import { wordTable } from "../words/table.ts";

const settingNamed = wordTable({
  project:
    "project project-name product name title feature feature-name repo projet projekt proyecto projeto проект 项目",
  description:
    "description desc task summary overview goal objective input beschreibung descripción descrição описание 描述",
  branchName: "branch-name branch git-branch feature-branch branche rama",
  maxIterations: "max-iterations iterations iteration-limit max-loops",
  stuckThreshold: "stuck-threshold max-attempts-per-story max-attempts",
  timeoutSeconds: "timeout-seconds",
  retrySeconds: "retry-seconds",
  maxWaitSeconds: "max-wait-seconds",
  budgetUsd: "budget-usd",
  budgetTokens: "budget-tokens",
});

const WHOLE_NUMBERS: readonly string[] = ["maxIterations", "stuckThreshold", "budgetTokens"];

/** `stories` are the lists that the stories were found in. What is neither those nor a setting is the plan's text. */
export function readSettings(whole: Record<string, unknown>, stories: ReadonlySet<unknown> = new Set()): Reading {
  const document = without(whole, stories) as Record<string, unknown>;
  const prefill: Prefill = {};
  const remarks: Remark[] = [];
  const commands: string[] = [];
  // Settings are often one level down, in `defaults`, `config` or `project`.
  const inner = Object.entries(document).filter(([, value]) => isRecord(value));
  for (const [key, holder] of [["project", document], ...inner] as [string, Record<string, unknown>][]) {
    const describes = /^(?:project|meta|prd|info|feature|product|plan)/i.test(key);
    const placeOf = (name: string): number => settingNamed(name)?.place ?? 0;
    for (const [name, value] of Object.entries(holder).sort(([a], [b]) => placeOf(a) - placeOf(b))) {
      const setting = settingNamed(name)?.meaning;
      if (fieldOf(name) === "commands") for (const command of commandsOf(value)) commands.push(command);
      else if (!setting || typeof value !== "string" || isEmpty(value)) continue;
      else if (setting === "branchName") {
        if (isBranchName(value.trim())) prefill.branchName ??= value.trim();
        else remarks.push(["Branch name left out, as git would refuse it", value]);
      } else if (setting === "project" || setting === "description") {
        if (!describes || prefill[setting]) continue;
        prefill[setting] = oneLine(value);
      } else if (isLimit(setting, Number(value))) prefill.loop = { ...prefill.loop, [setting]: Number(value) };
      else remarks.push(["Limits left out, as not a usable number", name]);
      delete holder[name];
    }
  }

  // A check that is a sentence cannot be run, but the agent can follow it.
  const leftOut = new Set<string>();
  const rules = { checks: commands.filter(isSentence) };
  const sections = Object.entries({ ...document, ...rules }).flatMap(([name, value]) => {
    // What is left of an epic has ids and states, and so has what the file says of itself. The rest is the product's.
    const isData =
      !/^(?:meta(?:data)?|project|prd|info|defaults|config|settings)$/i.test(name) && !holds(whole[name], stories);
    const text = isData ? dataTextOf(value) : textOf(value, name, leftOut);
    // Another tool's `runner` or `model` is no rule for this agent, and neither is a state or a date.
    const isNoise =
      isBookkeeping(name, value) || name === "runner" || (typeof value === "string" && wordCount(text) < 2);
    if (isNoise && text !== "") leftOut.add(name);
    return isNoise || text === "" ? [] : [`## ${name}\n\n${text}`];
  });
  for (const name of leftOut) remarks.push(["Top-level fields left out", name]);
  return { drafts: [], prefill, commands, remarks, planText: sections.join("\n\n") };
}

function holds(value: unknown, stories: ReadonlySet<unknown>): boolean {
  if (typeof value !== "object" || value === null) return false;
  return stories.has(value) || Object.values(value).some((inner) => holds(inner, stories));
}

/** A copy, which the settings can be taken out of. */
function without(value: unknown, stories: ReadonlySet<unknown>): unknown {
  if (Array.isArray(value)) return stories.has(value) ? [] : value.map((inner) => without(inner, stories));
  if (!isRecord(value)) return value;
  return stories.has(value)
    ? {}
    : Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, without(inner, stories)]));
}

function isLimit(setting: keyof LoopSettings, number: number): boolean {
  if (WHOLE_NUMBERS.includes(setting) ? !Number.isSafeInteger(number) : !Number.isFinite(number)) return false;
  return number > 0 || (number === 0 && setting === "maxWaitSeconds");
}
