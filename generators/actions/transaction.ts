import type { CustomActionConfig, CustomActionFunction, DynamicActionsFunction } from "node-plop";

/** A generator's whole list as a single action, for a host that wants no more than one line. */
export function asOneAction(actionsFor: DynamicActionsFunction): CustomActionFunction {
  return async (answers, _config, plop) => {
    let result = "nothing to write";
    for (const config of actionsFor(answers) as CustomActionConfig<string>[]) {
      result = await (plop.getActionType(config.type) as CustomActionFunction)(answers, config, plop);
    }
    return result;
  };
}
