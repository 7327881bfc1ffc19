import { isForeignPrd, isRecord } from "../prd/foreign.ts";
import { PRD_FILE, parsePrd } from "../prd/read.ts";
import { rewriteLoss } from "../prd/rewrite-loss.ts";
import type { Prd, Runner } from "../prd/types.ts";
import { prdProblems, summarizeProblems } from "../prd/validate.ts";
import { UserError } from "../user-error.ts";
import type { Repo } from "./inspect.ts";
import { backlogElsewhere } from "./other-branch.ts";

/**
 * The repo's prd.json as a valid backlog, with its runner replaced if one is given.
 * For its errors, `ralph` is the command that scaffolds, and `need` says who wants the backlog.
 */
export function loadBacklog(repo: Repo, ralph: string, need: string, runner?: Runner): Prd {
  const bytes = repo.files.get(PRD_FILE);
  if (!bytes) {
    const remedy = backlogElsewhere(repo.root) ?? `Run \`${ralph}\` to scaffold one first.`;
    throw new UserError(`${need} requires an existing prd.json. ${remedy}`);
  }
  const parsed = parsePrd(bytes);
  if (isForeignPrd(parsed)) {
    throw new UserError(
      `prd.json is in another ralph tool's format. Import it with \`${ralph} --on-conflict import\`.`,
    );
  }
  const document = runner && isRecord(parsed) ? { ...parsed, runner } : parsed;
  if (isRecord(document) && "userStories" in document && !("runner" in document)) {
    const remedy = `Add one with \`${ralph} --rebuild-meta --agent NAME\`.`;
    throw new UserError(`prd.json is missing the required runner block, as older scaffolds are. ${remedy}`);
  }
  const problems = summarizeProblems(prdProblems(document));
  if (problems) throw new UserError(`prd.json is not valid: ${problems}.\nMend it, or restore it with git.`);
  return document as Prd;
}

export function refuseLossyRewrite(repo: Repo, prd: Prd): void {
  const bytes = repo.files.get(PRD_FILE);
  const loss = bytes && rewriteLoss(bytes, prd);
  if (loss) throw new UserError(loss);
}
