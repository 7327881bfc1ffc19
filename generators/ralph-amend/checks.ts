import { isDeepStrictEqual } from "node:util";
import { readDocument } from "../../helpers/backlog/read.ts";
import type { Prd, Story } from "../../helpers/backlog/types.ts";
import { idsInProgress, prdProblems, repeatedIds, summarizeProblems } from "../../helpers/backlog/validate.ts";
import { listOf } from "../../helpers/text/wording.ts";
import type { Check } from "../actions/plan.ts";

/** What must hold of the prd.json on disk once `added` has been appended to `before`. */
export function amendChecks(root: string, before: Prd, added: Story[]): Check[] {
  let written: Prd | undefined;
  const after = (): Prd => {
    written ??= readDocument(root) as Prd | undefined;
    if (written === undefined) throw new Error("prd.json is missing.");
    return written;
  };
  const oldCount = before.userStories.length;
  const named = (ids: string[], fault: string): string | false => ids.length > 0 && `${fault}: ${listOf(ids)}.`;
  const newIdsWhere = (isFaulty: (story: Story, index: number) => boolean): string[] =>
    after()
      .userStories.slice(oldCount)
      .filter(isFaulty)
      .map(({ id }) => id);
  // An imported story keeps the status that its file gave it.
  const statusFor = (index: number): string => (added[index]?.source ? added[index].status : "todo");

  return [
    { name: "prd.json exists and is valid", problem: () => summarizeProblems(prdProblems(after())) },
    {
      name: "it has the old stories plus the new",
      problem() {
        const [found, wanted] = [after().userStories.length, oldCount + added.length];
        return found !== wanted && `It has ${found} stories, not ${wanted}.`;
      },
    },
    {
      name: "everything that was there is unchanged",
      problem: () =>
        !isDeepStrictEqual({ ...after(), userStories: after().userStories.slice(0, oldCount) }, before) &&
        "An old story or field differs.",
    },
    {
      name: "new stories have an id, a criterion and their status",
      problem: () =>
        named(
          newIdsWhere(
            ({ id, status, acceptanceCriteria }, index) =>
              !/^US-\d{3,}$/.test(id) || !acceptanceCriteria?.length || status !== statusFor(index),
          ),
          "Malformed",
        ),
    },
    {
      name: "new priorities come after every old one",
      problem() {
        const last = before.userStories.reduce((most, { priority }) => Math.max(most, priority), 0);
        return named(
          newIdsWhere(({ priority }) => !(priority > last)),
          `Not above ${last}`,
        );
      },
    },
    { name: "ids are unique", problem: () => named(repeatedIds(after().userStories), "Repeated") },
    {
      name: "at most one story is in progress",
      problem() {
        const ids = idsInProgress(after().userStories);
        return ids.length > 1 && named(ids, "In progress");
      },
    },
    { name: ".ralph/ is unchanged (sha256)", warnOnly: true, problem: (drifted) => named(drifted, "Changed") },
  ];
}
