// A file that `plop-ralph plan --out` wrote is read as it is, and not by the importer.

import { resolve } from "node:path";
import { readBytes } from "../../helpers/core/files.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { Plan } from "../../helpers/plan/plan-file.ts";
import { isPlanFile, parsePlanFile } from "../../helpers/plan/plan-file.ts";

/** Nothing if none of the paths is such a file. */
export async function readPlanFiles(paths: string[], cwd: string): Promise<Plan | undefined> {
  const { decode } = await import("../../helpers/import/read/decode.ts");
  for (const path of paths.filter((path) => /\.(md|markdown|txt)$/i.test(path))) {
    const bytes = readBytes(resolve(cwd, path));
    const text = bytes ? decode(bytes, []) : "";
    if (!isPlanFile(text)) continue;
    if (paths.length > 1)
      throw new UserError(`${path} is a whole plan, and cannot be joined with another file.`, "Give one at a time.");
    return parsePlanFile(text, path);
  }
  return undefined;
}
