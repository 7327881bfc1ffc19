import { join } from "node:path";
import { createSandbox } from "../support/sandbox.ts";
import { findTool, PROJECT_ROOT, requireTools } from "../support/tools.ts";

const EVALUATE = `import json, runpy, sys
driver = runpy.run_path(sys.argv[1])
expression, given = json.loads(sys.stdin.buffer.read())
print(json.dumps(eval(expression, {**driver, "given": given})))`;

/** A sandbox whose `evaluate` gives the value of a Python expression over the driver's names and `given`. */
export function withDriver(context) {
  requireTools(context, "python3");
  const sandbox = createSandbox(context, { init: false, tools: [] });
  const evaluate = async (expression, given) => {
    const args = ["-c", EVALUATE, join(PROJECT_ROOT, "templates/ralph/ralph.py")];
    const result = await sandbox.run(findTool("python3"), args, { input: JSON.stringify([expression, given]) });
    if (result.code) throw new Error(result.stderr);
    return JSON.parse(result.stdout);
  };
  return { ...sandbox, evaluate };
}
