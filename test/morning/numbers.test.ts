// @module-tag slow
import { convert } from "html-to-text";
import { expect, test } from "vitest";
import { frameOf } from "../../cli/views/status/frame.ts";
import { paint } from "../../cli/views/status/lines.ts";
import { duration } from "../../helpers/core/text.ts";
import { createRun } from "../support/run.ts";
import { spend, withBin } from "./support.ts";

const CONCERN = `edit "$RALPH_VERDICT" 's/"concerns": ../"concerns": [{"text": "The docs  are stale"}]/'`;

test("the run's last lines, its notice, status, the live view and both reports give the same figures", async (context) => {
  const run = createRun(context, {
    stories: [{ covers: [1] }, { covers: [1] }],
    prd: { feature: { request: "Greet people", requirements: ["The command greets"] } },
    loop: { review: "always", notify: 'cat >"$STAGE/notice"' },
    // Side by side, so that the stories' times add up to more than the run took.
    builds: {
      "US-001": [`${spend(1)}; signal one; await two; finish`],
      "US-002": [`${spend(2)}; signal two; await one; finish`],
    },
    reviews: {
      "US-001": [`${spend(0.1)}; approve; ${CONCERN}`],
      "US-002": [`${spend(0.1)}; reject`, `${spend(0.1)}; approve`],
    },
    accepts: [`${spend(0.5)}; approve`],
  });
  const { code, output } = await run.cli("run", "--jobs", "2");
  expect(code, output).toBe(0);

  const { text, json } = withBin(run);
  const summary = await json("status");
  const [{ seconds }] = run.events("run-end");
  expect(summary.totals).toMatchObject({ iterations: 3, attempts: 3, clockSeconds: { known: seconds, missing: 0 } });
  const figures = [
    "3 attempts",
    `${duration(seconds)} on the clock`,
    "8.4k tokens",
    "$5.80 spent (of which reviews $0.30, acceptance $0.50)",
  ].join(" · ");

  const notice = JSON.parse(run.staged("notice"));
  const live = frameOf({ summary, outputs: [] }, 200, 40).map(paint).join("\n");
  const markdown = (await text("report")).replaceAll("\\$", "$");
  for (const view of [output, notice.summary, await text("status"), live, markdown]) {
    expect(view).toContain("2 of 2 passed");
    expect(view).toContain(figures);
  }
  expect(notice.seconds).toBe(seconds);

  await text("report", "--html", "../page.html");
  const page = run.read("../page.html");
  expect(convert(page, { wordwrap: false }).replaceAll("\n * ", " ")).toContain(figures.replace(/[()]| ·/g, ""));
  expect(page).toMatch(/<i class="fill passed"[^>]*title="No gap found · agent · [^"]*\$0\.50"/);
  for (const report of [page, markdown]) expect(report.match(/The docs +are stale/g)).toHaveLength(1);
});
