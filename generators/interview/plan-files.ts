// A file that `plop-ralph plan --out` wrote is read as it is, and not by the importer.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { ImportOptions } from "../../helpers/import/index.ts";
import { parsePlanFile } from "../../helpers/plan/parse-plan-file.ts";
import type { Plan } from "../../helpers/plan/plan-file.ts";
import { isPlanFile } from "../../helpers/plan/plan-file.ts";
import { listOf } from "../../helpers/text/wording.ts";

/** Nothing if none of the paths is such a file. */
export async function readPlanFiles(paths: string[], options: ImportOptions): Promise<Plan | undefined> {
  if (!paths.length) return undefined;
  const { readAsText } = await import("../../helpers/import/index.ts");
  const textOf = async (path: string): Promise<string | undefined> =>
    path === "-" || statSync(resolve(options.cwd ?? ".", path)).isFile() ? readAsText(path, options) : undefined;
  for (const path of paths) {
    // The importer meets the same error next, and explains it.
    const text = await textOf(path).catch(() => undefined);
    if (!text || !isPlanFile(text)) continue;
    if (paths.length > 1)
      throw new UserError(`${path} is a whole plan, and cannot be joined with another file.`, "Give one at a time.");
    const plan = parsePlanFile(text, path);
    refuseRepeats(plan, options.existing ?? []);
    return plan;
  }
  return undefined;
}

function refuseRepeats({ stories }: Plan, existing: readonly Story[]): void {
  const repeated = existing.filter(({ title, acceptanceCriteria }) =>
    stories.some((story) => story.title === title && isDeepStrictEqual(story.acceptanceCriteria, acceptanceCriteria)),
  );
  if (!repeated.length) return;
  const ids = repeated.map(({ id }) => id);
  throw new UserError(
    `The backlog has stories of this plan already, as ${listOf(ids, "and", 5)}.`,
    "To change one, use plop-ralph edit. To add the others, take these and their requirements out of the file.",
  );
}
