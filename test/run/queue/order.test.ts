import { expect, test } from "vitest";
import { queueActions } from "../../../helpers/run/queue/order.ts";

const green = (parent, commit) => ({ parent, result: "green", candidate: { commit } });
const checking = (parent, commit) => ({ parent, result: "checking", commit });
const red = (parent) => ({ parent, result: "red" });

test.for([
  [
    "checks one on top of another that is still being checked",
    [checking("tip", "a"), undefined, undefined],
    ["check 1 on a"],
  ],
  ["lands only the head", [green("tip", "a"), green("a", "b")], ["land 0"]],
  [
    "remakes what is behind a red, which waits for its turn",
    [checking("tip", "a"), red("a"), green("b", "c")],
    ["check 2 on a"],
  ],
  [
    "cancels what is behind a red, and looks into the head",
    [red("tip"), checking("a", "b")],
    ["investigate 0", "cancel 1"],
  ],
  [
    "lands nothing past a head that is being looked into",
    [{ parent: "tip", result: "investigating" }, green("tip", "b")],
    [],
  ],
  ["starts again after a commit from outside", [green("old", "a"), green("a", "b")], ["check 0 on tip"]],
])("the queue %s", ([, trials, actions]) => {
  const queue = trials.map((trial, id) => ({ id, trial }));
  const describe = ({ kind, id, parent }) => `${kind} ${id}${parent ? ` on ${parent}` : ""}`;
  expect(queueActions(queue, "tip", true).map(describe)).toEqual(actions);
});
