// @module-tag slow
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { safeText } from "../../helpers/terminal/text.ts";
import { findTool, requireTools } from "../support/tools.ts";
import { createNight, HOSTILE, hostileNight, JOURNAL, MIXED_NIGHT, spend } from "./support.ts";

const QUIET_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
];
let browser: Browser | undefined;
afterAll(() => browser?.close());

/** Writes the night's page and opens it. `asked` gathers its other requests and the browser's complaints. */
async function open(context, night) {
  requireTools(context, "chromium");
  await night.text("report", "--html", ".ralph/runs/report.html");
  browser ??= await chromium.launch({ executablePath: findTool("chromium"), args: QUIET_FLAGS });
  const page = await browser.newPage({ colorScheme: "light", offline: true });
  context.onTestFinished(() => page.close());
  const url = pathToFileURL(night.path(".ralph/runs/report.html")).href;
  const asked = [];
  page.on("request", (request) => request.url() !== url && asked.push(request.url()));
  // A request that the page's policy stops shows up here.
  page.on("console", (message) => asked.push(message.text()));
  await page.goto(url);
  return { page, asked };
}

const boxesOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((element) => element.getBoundingClientRect().toJSON()));

test("the page draws the night, in light and dark, and asks for nothing", async (context) => {
  const night = createNight(context, MIXED_NIGHT);
  await night.drive();
  const { page, asked } = await open(context, night);
  expect(await page.locator("h1").innerText()).toBe("2 of 4 stories passed");
  expect(await page.locator("#needs-you").innerText()).toContain("plop-ralph retry US-003");

  const kinds = await page.locator(".track i").evaluateAll((bars) => bars.map((bar) => bar.classList[1]));
  expect(kinds).toEqual(["passed", "failed", "passed", "failed", "blocked"]);
  const starts = (await boxesOf(page, ".track i")).map(({ left }) => left);
  expect(starts).toEqual([...new Set(starts)].sort((a, b) => a - b));
  expect(await page.locator("summary [data-name=Cost]").allInnerTexts()).toEqual(["$0.10", "$0.60", "$2.00", ""]);
  expect((await page.locator("main").textContent()).match(/List notes/g)).toHaveLength(1);

  const tail = page.locator("#US-003 pre").first();
  expect(await tail.isVisible()).toBe(false);
  await page.locator("#needs-you a").click();
  await tail.waitFor();
  expect(await tail.innerText()).toBe("1 test failed: broken is here");

  const areLight = () =>
    page.evaluate(() => {
      const { backgroundColor, color } = getComputedStyle(document.body);
      return [backgroundColor, color].map((colour) => Number(/\d+/.exec(colour)) > 128);
    });
  expect(await areLight()).toEqual([true, false]);
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await areLight()).toEqual([false, true]);
  await page.setViewportSize({ width: 390, height: 800 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  expect(asked).toEqual([]);
});

test("text from a story or an agent stays text in the page", async (context) => {
  const { page, asked } = await open(context, await hostileNight(context));
  expect(await page.locator("img, script, b").count()).toBe(0);
  expect(await page.locator("#needs-you .reason").textContent()).toContain(safeText(HOSTILE));
  expect(await page.locator("#stories summary bdi").textContent()).toBe(safeText(HOSTILE));
  expect(asked).toEqual([]);
});

test("nights that are far apart are laid end to end, and a cost that nobody reported is left out", async (context) => {
  const night = createNight(context, { stories: 2, moves: [`${spend(undefined)}; finish`] });
  await night.drive("1");
  night.write(JOURNAL, night.read(JOURNAL).replace(/"time":"\d{4}-\d\d-\d\d/g, '"time":"2020-01-01'));
  await night.drive();
  const { page } = await open(context, night);
  const [first, second] = await boxesOf(page, ".track .run");
  expect(Math.abs(second.left - first.right)).toBeLessThan(1);
  expect(await page.locator(".axis .number").allInnerTexts()).toEqual(["Attempts", "Time", "Tokens", "Commit"]);
  expect(await page.locator("main").textContent()).not.toMatch(/unknown|cost|spent/i);
});

test("it replaces only an earlier report, and warns of a file that the loop would take for work", async (context) => {
  const night = createNight(context);
  const prd = night.read("prd.json");
  for (const [file, cause] of [
    ["prd.json", "exists and is not a report"],
    [".ralph", "cannot be written (EISDIR)"],
    ["US-001", "is a story"],
  ]) {
    expect(await night.cli(["report", "--html", file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  }
  expect(night.read("prd.json")).toBe(prd);

  expect((await night.cli(["report", "--html", "out/report.html"])).stderr).toContain("git does not ignore it");
  const again = await night.cli(["report", "US-001", "--html", "out/report.html", "--json"]);
  expect([again.code, JSON.parse(again.stdout).version]).toEqual([0, 1]);
  expect(night.read("out/report.html")).toContain("0 of 1 story passed");
});
