// Whether a repo has a loop that stories can be appended to.
import type { Prd } from "../backlog/types.ts";
import { idsInProgress } from "../backlog/validate.ts";
import { PROGRESS, PROMPT } from "../core/paths.ts";
import { UserError } from "../core/user-error.ts";
import type { Runtime } from "../runtimes/index.ts";
import { listOf } from "../text/wording.ts";
import { loadBacklog, refuseLossyRewrite } from "./backlog.ts";
import type { RepoSnapshot } from "./inspect.ts";
import { ralphFilesOf } from "./layout.ts";
import { readPrompt } from "./prompt/read.ts";

export interface Scaffold {
  prd: Prd;
  runtime: Runtime;
}

/** Throws the exact reason why the repo cannot be amended, if there is one. `ralph` is the command that scaffolds. */
export function amendableScaffold(repo: RepoSnapshot, ralph: string, need = "Amend"): Scaffold {
  const prd = loadBacklog(repo, ralph, need);
  const rebuild = `${ralph} --rebuild-meta`;
  if (!repo.hasLoopFolder) {
    throw new UserError(`There is no loop in .ralph/. Scaffold one around this prd.json first: \`${rebuild}\`.`);
  }
  const started = idsInProgress(prd.userStories);
  if (started.length > 1) {
    throw new UserError(`${listOf(started)} are in_progress, and only one story may be. Set the others to todo.`);
  }

  const [runtime, ...others] = repo.runtimes;
  if (!runtime)
    throw new UserError(`.ralph/ has no driver (ralph.sh, .ts, .js or .py). Write one with \`${rebuild}\`.`);
  if (others.length > 0) {
    const drivers = listOf(repo.runtimes.map(({ driver }) => driver));
    throw new UserError(`.ralph/ has more than one driver: ${drivers}. Remove all but one.`);
  }
  // Git ignores the progress file, so every fresh clone lacks it.
  const missing = ralphFilesOf(runtime).filter((path) => path !== PROGRESS && !repo.files.get(path));
  if (missing.length > 0) {
    const verb = missing.length === 1 ? "is" : "are";
    throw new UserError(`${listOf(missing)} ${verb} missing. \`${rebuild}\` creates what is missing.`);
  }

  const { memoryFiles } = readPrompt(String(repo.files.get(PROMPT)));
  if (memoryFiles.length !== 1) {
    const named = listOf(memoryFiles) || "no memory file (CLAUDE.md, AGENTS.md or GEMINI.md)";
    const remedy = `Confirm the agent with \`${rebuild} --agent NAME\`.`;
    throw new UserError(`${PROMPT} names ${named}, and must name exactly one. ${remedy}`);
  }
  refuseLossyRewrite(repo, prd);
  return { prd, runtime };
}
