import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { PATTERNS_HEADING, PRD, PROGRESS, PROMPT } from "../core/paths.ts";
import { type Removal, type Write, writeOf } from "../files/changes.ts";
import { RUNTIMES, type Runtime } from "../runtimes/index.ts";
import { withAttributes, withIgnoreLines } from "./git-files.ts";
import type { RepoSnapshot } from "./inspect.ts";
import * as layout from "./layout.ts";

export interface LoopFiles {
  runtime: Runtime;
  /** Left out when the one that is there stays as it is. */
  prd: string | undefined;
  prompt: string;
  runbook: string;
  keepsProgress: boolean;
}

/** The changes that give a repo this loop. A file that is already right is left alone. */
export function loopChanges(repo: RepoSnapshot, loop: LoopFiles): { removals: Removal[]; writes: Write[] } {
  const { files } = repo;
  const { runtime } = loop;
  const contents = {
    [PRD]: loop.prd,
    [PROMPT]: loop.prompt,
    [runtime.driver]: bundledDriver(runtime),
    [PROGRESS]: loop.keepsProgress ? undefined : `${PATTERNS_HEADING}\n`,
    [layout.RUNBOOK_FILE]: loop.runbook,
    // The driver uses require(), whatever the project's own package.json says.
    [layout.COMMONJS_PIN]: runtime.name === "js" ? '{\n  "type": "commonjs"\n}\n' : undefined,
    [layout.ATTRIBUTES]: withAttributes(files.get(layout.ATTRIBUTES)),
    [layout.GITIGNORE]: withIgnoreLines(files.get(layout.GITIGNORE)),
  };
  const writes = Object.entries(contents).flatMap(([path, content]) => {
    if (!content) return [];
    const isDriver = path === runtime.driver;
    const isCurrent = files.get(path)?.equals(Buffer.from(content)) && (!isDriver || repo.executables.includes(path));
    return isCurrent ? [] : writeOf(files, path, content, isDriver);
  });

  const stale = RUNTIMES.flatMap(layout.ralphFilesOf).filter(
    (path) => files.get(path) && !layout.ralphFilesOf(runtime).includes(path),
  );
  return { removals: stale.map((path) => ({ kind: "delete", path })), writes };
}

/** With LF, even from a checkout that converted it. */
function bundledDriver({ driver }: Runtime): string {
  const template = new URL(`../../templates/ralph/${posix.basename(driver)}`, import.meta.url);
  return readFileSync(template, "utf8").replaceAll("\r\n", "\n");
}
