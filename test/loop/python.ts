import { join } from "node:path";
import { createSandbox } from "../support/sandbox.ts";
import { findTool, PROJECT_ROOT, requireTools } from "../support/tools.ts";

const EXECUTE = `import json, runpy, sys
driver = runpy.run_path(sys.argv[1])
code, given = json.loads(sys.stdin.buffer.read())
names = {**driver, "given": given, "result": None}
exec(code, names)
print(json.dumps(names["result"]))`;

/**
 * A sandbox that runs Python over the driver's names and `given`.
 * `evaluate` gives the value of an expression, and `execute` what its statements leave in `result`.
 */
export function withDriver(context) {
  requireTools(context, "python3");
  const sandbox = createSandbox(context, { init: false, tools: [] });
  const execute = async (code, given) => {
    const args = ["-c", EXECUTE, join(PROJECT_ROOT, "templates/ralph/ralph.py")];
    const result = await sandbox.run(findTool("python3"), args, { input: JSON.stringify([code, given]) });
    if (result.code) throw new Error(result.stderr);
    return JSON.parse(result.stdout);
  };
  return { ...sandbox, execute, evaluate: (expression, given) => execute(`result = ${expression}`, given) };
}
