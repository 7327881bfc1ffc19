// Where a scaffold that meta-ralph made differs from one of ours.
import { isDeepStrictEqual } from "node:util";
import { agentOfRunner, presetNamed } from "../agents/chosen.ts";
import type { Runner } from "../backlog/types.ts";

/** Today's copilot rejects this flag. */
const REJECTED_FLAG = "--allow-tools";

/** meta-ralph's own arguments for the agents that no longer start with them. */
const OUTDATED_ARGUMENTS: Record<string, string[]> = {
  copilot: ["--yolo", REJECTED_FLAG, "--prompt", "{PROMPT}"],
  gemini: ["-p", "{PROMPT}", "--yolo"],
};

/** A runner that works in place of one of meta-ralph's that does not. What the user changed in it stays. */
export function fixedRunner(runner: Runner): Runner | undefined {
  const { name } = agentOfRunner(runner);
  const preset = presetNamed(name);
  if (preset && isDeepStrictEqual(runner.args, OUTDATED_ARGUMENTS[name]))
    return { ...runner, args: preset.runner.args };
  if (name !== "copilot" || !runner.args.includes(REJECTED_FLAG)) return undefined;
  return { ...runner, args: runner.args.filter((word) => word !== REJECTED_FLAG) };
}
