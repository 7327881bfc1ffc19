import { isForeignPrd, isRecord } from "../backlog/foreign.ts";
import { parseDocument } from "../backlog/read.ts";
import { rewriteLoss } from "../backlog/rewrite-loss.ts";
import type { Prd, Runner } from "../backlog/types.ts";
import { prdProblems, summarizeProblems } from "../backlog/validate.ts";
import { PRD } from "../core/paths.ts";
import { UserError } from "../core/user-error.ts";
import type { RepoSnapshot } from "./inspect.ts";

/**
 * The repo's prd.json as a valid backlog, with its runner replaced if one is given.
 * For its errors, `ralph` is the command that scaffolds, and `need` says who wants the backlog.
 */
export function loadBacklog(repo: RepoSnapshot, ralph: string, need: string, runner?: Runner): Prd {
  const bytes = repo.files.get(PRD);
  if (!bytes) {
    const remedy = repo.git.backlogElsewhere ?? `Run \`${ralph}\` to scaffold one first.`;
    throw new UserError(`${need} requires an existing prd.json. ${remedy}`);
  }
  const parsed = parseDocument(bytes);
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
  if (problems) throw new UserError(`prd.json is not valid: ${problems}.\nFix it, or restore it with git.`);
  return document as Prd;
}

export function refuseLossyRewrite(repo: RepoSnapshot, prd: Prd): void {
  const bytes = repo.files.get(PRD);
  const loss = bytes && rewriteLoss(bytes, prd);
  if (loss) throw new UserError(loss);
}
