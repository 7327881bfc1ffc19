import type { Prd } from "../backlog/types.ts";
import { PRD } from "../core/paths.ts";
import type { GitPlace } from "../git/client.ts";
import { tryGit } from "../git/client.ts";
import { digestOfProduct } from "../plan/acceptance.ts";

/** What an acceptance is bound to: the requirements, and every file but the loop's own. */
export async function productAt(place: GitPlace, revision: string, prd: Prd): Promise<string> {
  const entries = (await tryGit(place, ["ls-tree", "-z", "--full-tree", revision])).out.split("\0");
  return digestOfProduct(
    entries.filter((entry) => ![PRD, ".ralph"].includes(entry.slice(entry.indexOf("\t") + 1))).join(),
    prd,
  );
}
