import { PRD } from "../core/paths.ts";
import { firstCommitOfBacklog } from "../git/backlog-history.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { listRefs } from "../git/refs.ts";

/** Every id that the backlog has had on its branch, here or on a remote. A story may have been deleted in an editor. */
export async function idsInHistory({ root }: GitPlace, branch: string): Promise<string[]> {
  const ids: string[] = [];
  for (const ref of await listRefs({ root }, `refs/heads/${branch}`, `refs/remotes/*/${branch}`)) {
    const first = await firstCommitOfBacklog({ root }, ref);
    const { out: start } = await tryGit({ root }, ["show", `${first}:${PRD}`]);
    if (!first || !start.includes(JSON.stringify(branch))) continue;
    const log = [
      "log",
      "--format=",
      "--patch",
      "--unified=0",
      "--no-color",
      "--no-ext-diff",
      `${first}..${ref}`,
      "--",
      PRD,
    ];
    const { out: changes } = await tryGit({ root }, log);
    ids.push(...(`${start}\n${changes}`.match(/(?<="id":\s*")US-\d{3,}(?=")/g) ?? []));
  }
  return [...new Set(ids)];
}
