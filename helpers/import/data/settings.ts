// What a document says about the project as a whole.
import { isBranchName } from "../../prd/branch-name.ts";
import { isRecord } from "../../prd/foreign.ts";
import type { LoopSettings } from "../../prd/types.ts";
import { best } from "../collections.ts";
import type { Reading, Remark } from "../draft.ts";
import { oneLine } from "../strings.ts";
import type { Prefill } from "../types.ts";
import { fieldNamed } from "../words/fields.ts";
import { wordTable } from "../words/table.ts";
import { isEmpty } from "./columns.ts";
import { commandsOf, type Row } from "./values.ts";

export const settingNamed = wordTable({
  project:
    "project project-name product name title feature feature-name repo projet projekt proyecto projeto проект 项目",
  description:
    "description task summary overview goal objective input beschreibung descripción descrição описание 描述",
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

/** `holders` are the top-level keys that the stories were found under. */
export function settingsOf(
  document: Record<string, unknown>,
  holders: ReadonlySet<string>,
  remarks: Remark[],
): Pick<Reading, "prefill" | "commands"> {
  const used = new Set(holders);
  // Settings are often one level down, in `defaults`, `config` or `project`.
  const entries = Object.entries(document).flatMap(([top, value]) => {
    const wraps = isRecord(value) && fieldNamed(top)?.meaning !== "commands";
    const inner: Row = wraps ? Object.entries(value) : [[top, value]];
    const describes = !wraps || holders.has(top) || /^(?:project|meta|prd|info|feature|product)/i.test(top);
    return inner.map(([name, setting]) => ({ top, name, value: setting, wraps, describes, known: settingNamed(name) }));
  });

  const prefill: Prefill = {};
  for (const setting of ["project", "description", "branchName"] as const) {
    const fitting = entries.filter(
      ({ known, value, describes }) =>
        known?.meaning === setting &&
        typeof value === "string" &&
        !isEmpty(value) &&
        (describes || setting === "branchName"),
    );
    const entry = best(fitting, ({ known, wraps }) => -(known?.place ?? 0) - (wraps ? 100 : 0));
    if (!entry) continue;
    const text = oneLine(String(entry.value));
    if (setting !== "branchName" || isBranchName(text)) prefill[setting] = text;
    else remarks.push(["Branch name left out, as git would refuse it", text]);
    used.add(entry.top);
  }

  const loop: LoopSettings = {};
  const commands: string[][] = [];
  for (const { top, name, value, known } of entries) {
    const setting = known?.meaning;
    if (fieldNamed(name)?.meaning === "commands") commands.push(commandsOf(value));
    else if (!setting || setting === "project" || setting === "description" || setting === "branchName") continue;
    else if (isLimit(setting, value)) loop[setting] ??= Number(value);
    else remarks.push(["Limits left out, as not a usable number", name]);
    used.add(top);
  }
  if (Object.keys(loop).length > 0) prefill.loop = loop;
  for (const [name, value] of Object.entries(document)) {
    if (!used.has(name) && !isEmpty(value)) remarks.push(["Top-level fields left out", name]);
  }
  return { prefill, commands: commands.flat() };
}

function isLimit(setting: keyof LoopSettings, value: unknown): boolean {
  const number = typeof value === "string" && !isEmpty(value) ? Number(value) : Number.NaN;
  if (WHOLE_NUMBERS.includes(setting) ? !Number.isSafeInteger(number) : !Number.isFinite(number)) return false;
  return number > 0 || (number === 0 && setting === "maxWaitSeconds");
}
