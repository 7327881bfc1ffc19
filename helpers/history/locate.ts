// Finding the loop's repo, and the backlog that the loop goes by.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { parsePrd, readPrdFile } from "../backlog/read.ts";
import type { Prd } from "../backlog/types.ts";
import type { Repo } from "../core/context.ts";
import { JOURNAL, LOCK, PRD } from "../core/paths.ts";
import { UserError } from "../core/user-error.ts";
import { currentBranch, findRepoRoot, openRepo } from "../git/checkout.ts";
import { readBlob } from "../git/objects.ts";
import { lastRunBranch } from "./journal.ts";
import { branchOfRun, inspectLock, type LockState } from "./lock.ts";
import { backlogElsewhere } from "./other-branch.ts";

/** The root of the repo that holds the working directory, if a loop was ever set up there. */
export async function findScaffold(): Promise<string> {
  const root = await findRepoRoot(process.cwd()).catch((error) => {
    throw error instanceof UserError ? new UserError(error.message, "Then scaffold a loop with: plop-ralph") : error;
  });
  if ([PRD, LOCK, JOURNAL].some((file) => existsSync(join(root, file)))) return root;
  throw new UserError(`There is no ralph loop in ${root}. Scaffold one with: plop-ralph`);
}

export async function openScaffold(): Promise<Repo> {
  return openRepo(await findScaffold());
}

/** The loop's branch, where the user has switched away from it: during `run`, or to a branch that has no backlog. */
export async function branchElsewhere(root: string, lock: LockState = inspectLock(root)): Promise<string | undefined> {
  const lacksBacklog = lock.state === "none" && !existsSync(join(root, PRD));
  const branch = branchOfRun(lock) ?? (lacksBacklog ? lastRunBranch(root) : undefined);
  if (!branch || branch === (await currentBranch({ root }))) return undefined;
  return (await readBlob({ root }, `refs/heads/${branch}:${PRD}`)) && branch;
}

export interface BacklogRead {
  prd: Prd;
  /** Whose history holds its stories. */
  revision: string;
  warning?: string;
}

/** While a loop runs, prd.json may be broken for a time, by an agent or in an editor. The committed one then serves. */
export async function readBacklog(root: string, lock: LockState): Promise<BacklogRead> {
  const elsewhere = await branchElsewhere(root, lock);
  const revision = elsewhere ? `refs/heads/${elsewhere}` : "HEAD";
  const committed = (): Promise<Buffer | undefined> => readBlob({ root }, `${revision}:${PRD}`);
  if (elsewhere) {
    const warning = `This checkout is not on ${elsewhere}. The backlog is read from that branch.`;
    return { prd: parsePrd((await committed()) as Buffer), revision, warning };
  }
  try {
    return { prd: parsePrd(readPrdFile(root) ?? (await refuseMissing(root))), revision };
  } catch (error) {
    const bytes = error instanceof UserError && lock.state !== "none" && (await committed());
    if (!bytes) throw error;
    const next = branchOfRun(lock)
      ? `The run goes by it until you fix yours. ${error.message.split("\n")[0]}`
      : "The driver will put it back.";
    const warning = `prd.json is damaged or missing, so this is the committed one. ${next}`;
    return { prd: parsePrd(bytes), revision, warning };
  }
}

async function refuseMissing(root: string): Promise<never> {
  const remedy = (await backlogElsewhere(root)) ?? "Restore it with git, or scaffold a new loop with: plop-ralph";
  throw new UserError(`There is no prd.json here. ${remedy}`);
}
