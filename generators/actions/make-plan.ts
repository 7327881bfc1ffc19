import type { CustomActionFunction } from "node-plop";
import { Transaction } from "../../helpers/files/transaction.ts";
import { countOf } from "../../helpers/text/wording.ts";
import type { RalphAnswers } from "../answers.ts";
import type { Host } from "../host.ts";
import { refuseBadAnswers } from "../interview/check-answers.ts";
import { type Interview, inspectTarget, takeDefaults } from "../interview/index.ts";
import { QUESTIONS } from "../ralph/questions.ts";
import { changesOf, type Planner } from "./plan.ts";
import { failure, WORK } from "./work.ts";

/** The defaults that a run wrote into a program's answers. They must not count as given when it uses those again. */
const DEFAULTS = new WeakMap<object, Record<string, unknown>>();

/** Completes the answers, unless the prompts did, and works out the plan that the other actions carry out. */
export const makePlan: CustomActionFunction = async (data, config) => {
  const { host, interview, planner } = config as typeof config & { host: Host; interview: Interview; planner: Planner };
  const retryAdvice = retryAdviceFor(data);
  try {
    const answers = data.approval ? data : await complete(data, host, interview);
    const { approval } = answers;
    if (!approval || answers.dryRun) {
      WORK.set(data, "nothing to write");
      return "nothing to write";
    }
    // A host may have changed these since the prompts. The rest is checked as part of prd.json.
    const { agent, runtime, checks, method } = answers;
    refuseBadAnswers({ agent, runtime, checks, method });
    const plan = planner(await inspectTarget(host, answers), answers, host.commands);
    const files = new Transaction(plan.root);
    WORK.set(data, { plan, approval, terminal: host.terminal, files, drifted: [], retryAdvice });
    return `${countOf(changesOf(plan).length, "file")} to change`;
  } catch (error) {
    WORK.delete(data);
    throw failure(error, config, [], retryAdvice);
  }
};

/** The defaults also go into `data`, where a host's own actions look for `{{project}}`. */
async function complete(data: Record<string, unknown>, host: Host, interview: Interview): Promise<RalphAnswers> {
  for (const [name, value] of Object.entries(DEFAULTS.get(data) ?? {})) if (data[name] === value) delete data[name];
  const answers = await takeDefaults(host, interview, data);
  const defaults = Object.entries(answers).filter(
    ([name]) => data[name] === undefined && (name in QUESTIONS || name === "stories"),
  );
  for (const [name, value] of defaults) Reflect.set(data, name, value);
  DEFAULTS.set(data, Object.fromEntries(defaults));
  return answers;
}

function retryAdviceFor({ approval, amend }: RalphAnswers): string | undefined {
  if (!approval?.repeatCommand) return undefined;
  if (amend) return `This command adds the same stories:\n${approval.repeatCommand}`;
  return approval.interviewed ? `This command gives the same answers:\n${approval.repeatCommand}` : undefined;
}
