import { expect, test } from "vitest";
import { mergeBacklogs } from "../../helpers/backlog/merge.ts";
import { story } from "../support/loop.ts";

test("two versions of a backlog are merged story by story", () => {
  const prd = (stories, fields) => ({ project: "p", ...fields, userStories: stories });
  const base = prd([story(1), story(2), story(3), story(4)]);
  const ours = prd([story(1, { status: "passed" }), story(2), story(4), story(5, { title: "Ours" })], {
    loop: { jobs: 2 },
  });
  const theirs = prd(
    [story(3), story(1, { title: "Better", status: "blocked" }), story(4), story(5, { title: "Theirs" })],
    { project: "q" },
  );
  const merged = [
    story(1, { title: "Better", status: "passed" }),
    story(4),
    story(5, { title: "Ours" }),
    story(5, { id: "US-006", priority: 6, title: "Theirs" }),
  ];
  expect(mergeBacklogs(base, ours, theirs)).toEqual(prd(merged, { project: "q", loop: { jobs: 2 } }));
});
