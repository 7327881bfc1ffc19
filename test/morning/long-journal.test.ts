import * as fs from "node:fs";
import { expect, test, vi } from "vitest";
import { readHistory } from "../../helpers/journal/history.ts";
import { createNight, JOURNAL, spend } from "./support.ts";

const CACHE = ".ralph/runs/status-cache.txt";

test("saved sums spare the parsing, and never differ from reading the whole journal", async (context) => {
  const night = createNight(context, { moves: [`${spend(0.01)}; finish`] });
  await night.drive();
  const line = `${JSON.stringify(night.events("iteration")[0])}\n`;
  const append = (text) => fs.appendFileSync(night.path(JOURNAL), text);
  const cost = () => {
    const history = readHistory(night.root, night.prd());
    const saved = night.exists(CACHE) && night.read(CACHE);
    // A reader that wants every iteration cannot use the saved sums.
    expect(history).toEqual(readHistory(night.root, night.prd(), () => {}));
    if (saved) night.write(CACHE, saved);
    return history.efforts["US-001"]?.totals.costUsd.known;
  };
  expect([cost(), night.exists(CACHE)]).toEqual([0.01, false]);

  append(line.repeat(999) + line.slice(0, 50));
  expect(cost()).toBe(10);
  append(line.slice(50));
  expect([cost(), night.exists(CACHE)]).toEqual([10.01, true]);
  expect(night.git("status", "--porcelain")).toBe("");

  append(line);
  const prd = night.prd();
  const parse = vi.spyOn(JSON, "parse");
  readHistory(night.root, prd);
  expect(parse).toHaveBeenCalledTimes(2);
  parse.mockRestore();
  expect(cost()).toBe(10.02);

  night.write(JOURNAL, night.read(JOURNAL).replace('"costUsd":0.01', '"costUsd":0.09'));
  expect(cost()).toBe(10.1);
  night.write(CACHE, night.read(CACHE).replaceAll("10.1", "99.9"));
  expect(cost()).toBe(10.1);
  night.editPrd((document) => Object.assign(document.userStories[0], { title: "Another" }));
  expect(cost()).toBeUndefined();
});
