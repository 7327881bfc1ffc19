import { expect, test } from "vitest";
import { smallestWithin } from "../../../helpers/run/lanes/worth-keeping.ts";

test("a big build crowds out no small folder, and keeps its own smallest files", () => {
  const file = (path, kilobytes) => ({ path, bytes: kilobytes * 1024 });
  const dist = [file("dist/bundle", 900), file("dist/a", 5), file("dist/b", 6)];
  expect(smallestWithin([dist, [file("src/build/plan", 20)]], 26 * 1024)).toEqual(["src/build/plan", "dist/a"]);
});
