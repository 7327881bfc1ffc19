import { expect, test } from "vitest";
import { commitsOfStories } from "../../helpers/proof/story-commits.ts";
import { withTrailers } from "../../helpers/proof/trailers.ts";
import { story } from "../support/loop.ts";
import { createSandbox } from "../support/sandbox.ts";

test("trailers join those that the message has, and fit a line, whatever the user's settings", async (context) => {
  const sandbox = createSandbox(context);
  for (const [name, value] of Object.entries({ ifMissing: "doNothing", where: "start", separators: "=" }))
    sandbox.git("config", `trailer.${name}`, value);
  const flags = [{ kind: "deleted-tests", file: "a.js", detail: `lost\n${"x".repeat(200)}` }];
  const message = "feat: a\n\n---\n\nSigned-off-by: T <t@example.com>\n";
  const lines = (await withTrailers(sandbox, message, story(1), { proof: ["checks"], flags })).split("\n").slice(2);
  expect(lines.slice(2, 5)).toEqual(["Signed-off-by: T <t@example.com>", "Ralph-Story: US-001", "Ralph-Proof: checks"]);
  expect(lines[6]).toMatch(/^Ralph-Flag: deleted-tests in a.js: lost x{57}\.\.\.$/);
});

test("a reviewer's evidence fits the lines of a message, and is read back from it", async (context) => {
  const sandbox = createSandbox(context);
  const review = {
    agent: "claude",
    criteria: [{ text: "a => b", met: true, evidence: `${"I ran it. ".repeat(20)}x => y` }],
    findings: [{ kind: "untested", text: "no test", justified: true, evidence: "Only prose" }],
    concerns: [{ text: "Ralph-Proof: none" }],
  };
  const forged = "feat: a\n\nRalph-Met: all\n of it";
  const message = await withTrailers(sandbox, forged, story(1), { proof: ["reviewed"], flags: [] }, review);
  sandbox.commitAll(message);
  expect(message).not.toMatch(/.{101}|of it/);
  expect((await commitsOfStories(sandbox, "HEAD", [story(1)])).get("US-001").review).toEqual({
    ...review,
    criteria: [{ ...review.criteria[0], text: "a -> b" }],
  });
});
