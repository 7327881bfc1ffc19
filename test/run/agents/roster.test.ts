import { describe, expect, test } from "vitest";
import { Roster } from "../../../helpers/agents/roster.ts";

describe("the roster", () => {
  const [first, second] = ["first", "second"].map((name) => ({ name, runner: { command: name, args: [] } }));
  const settings = { retrySeconds: 30, maxWaitSeconds: 3600 };
  const play = (...failures) => {
    const roster = new Roster();
    return failures.map(([agent, fault, resetSeconds], index) => {
      const {
        kind,
        seconds,
        reason,
        agent: standIn,
      } = roster.noteFailure(agent, [first, second], { fault, resetSeconds, began: index, tail: "" }, settings, index);
      return `${kind} ${Math.round(seconds) || reason || standIn.name}`;
    });
  };

  test("goes back to the first agent once its limit has reset, also after a fallback has worked", () => {
    const [roster, both] = [new Roster(), [first, second]];
    roster.noteFailure(first, both, { fault: "limit", resetSeconds: 600, began: 0, tail: "" }, settings, 0);
    roster.noteWork(second, both);
    expect([599_000, 602_000].map((now) => roster.available(both, now))).toEqual([second, first]);
  });

  test.for([
    [
      "waits for whichever is back first",
      [
        [first, "limit", 86_400],
        [second, "limit", 600],
      ],
      ["stand-in second", "wait 601"],
    ],
    [
      "ends when both resets are too far",
      [
        [first, "limit", 86_400],
        [second, "limit", 7200],
      ],
      ["stand-in second", "end wait-limit"],
    ],
    ["ends at the first agent's login", [[first, "login"]], ["end login"]],
    ["does not hide the first agent's set-up behind a fallback", [[first, "setup"]], ["wait 30"]],
    [
      "drops a fallback that cannot log in",
      [
        [first, "outage"],
        [second, "login"],
      ],
      ["stand-in second", "wait 30"],
    ],
    [
      "ends when every account is empty",
      [
        [first, "credit"],
        [second, "credit"],
      ],
      ["stand-in second", "end credit"],
    ],
  ])("%s", ([, failures, consequences]) => {
    expect(play(...failures)).toEqual(consequences);
  });
});
