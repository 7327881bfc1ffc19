// Whether a repo has a loop that stories can be appended to.
import type { Prd } from "../prd/types.ts";
import { idsInProgress } from "../prd/validate.ts";
import { readPrompt } from "../prompt/read.ts";
import type { Runtime } from "../runtimes.ts";
import { UserError } from "../user-error.ts";
import { listOf } from "../wording.ts";
import { loadBacklog, refuseLossyRewrite } from "./backlog.ts";
import type { Repo } from "./inspect.ts";
import { PROGRESS_FILE, PROMPT_FILE, ralphFilesOf } from "./layout.ts";

export interface Scaffold {
  prd: Prd;
  runtime: Runtime;
}

/** Throws the exact reason why the repo cannot be amended, if there is one. `ralph` is the command that scaffolds. */
export function amendableScaffold(repo: Repo, ralph: string, need = "Amend"): Scaffold {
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
  const missing = ralphFilesOf(runtime).filter((path) => path !== PROGRESS_FILE && !repo.files.get(path));
  if (missing.length > 0) {
    const verb = missing.length === 1 ? "is" : "are";
    throw new UserError(`${listOf(missing)} ${verb} missing. \`${rebuild}\` creates what is missing.`);
  }

  const { memoryFiles } = readPrompt(String(repo.files.get(PROMPT_FILE)));
  if (memoryFiles.length !== 1) {
    const named = listOf(memoryFiles) || "no memory file (CLAUDE.md, AGENTS.md or GEMINI.md)";
    const remedy = `Confirm the agent with \`${rebuild} --agent NAME\`.`;
    throw new UserError(`${PROMPT_FILE} names ${named}, and must name exactly one. ${remedy}`);
  }
  refuseLossyRewrite(repo, prd);
  return { prd, runtime };
}
