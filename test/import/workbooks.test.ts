import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import writeWorkbook from "write-excel-file/node";
import { createFolder, fixture, titlesOf } from "./support.ts";

const workbook = (sheets) =>
  writeWorkbook(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: "dd/mm/yyyy" }))).toBuffer();
const withoutSource = ({ stories }) => stories.map(({ source, ...story }) => story);

test.for(["tracker.csv", "epic-rows.csv", "html-cells.csv", "no-header.csv"])(
  "a workbook with the rows of %s gives the same stories",
  async (name, context) => {
    const folder = createFolder(context);
    const rows = parse(fixture(name), { relax_column_count: true });
    const imported = await folder.read("plan.xlsx", await workbook({ Plan: rows }));
    expect(withoutSource(imported)).toEqual(withoutSource(await folder.read(name, fixture(name))));
    expect(imported.account).toContain("Read plan.xlsx as Excel");
  },
);

test("numbers, dates and tick boxes are read as they are shown", async (context) => {
  const rows = [
    ["Spring plan"],
    [],
    ["ID", "Title", "Done", "Depends on", "Opens"],
    [1.1, "Dig the bed", true, null, new Date("2031-03-04")],
    [1.1 + 0.1, "Sow the beans", false, 1.1],
  ];
  const { stories } = await createFolder(context).read("plan.xlsx", await workbook({ Plan: rows }));
  expect(stories).toMatchObject([
    { source: "plan.xlsx#1.1", status: "passed", description: "Opens: 2031-03-04" },
    { source: "plan.xlsx#1.2", status: "todo", dependsOn: ["US-001"] },
  ]);
});

test("the sheets with the backlog's header are read, and the others are named", async (context) => {
  const sprint = (title) => [
    ["Task", "Status"],
    [title, "Open"],
  ];
  const sheets = { Cover: [["Garden plan"]], March: sprint("Dig"), Empty: [], April: sprint("Sow") };
  const imported = await createFolder(context).read("plan.xlsx", await workbook(sheets));
  expect(titlesOf(imported)).toEqual(["Dig", "Sow"]);
  expect(imported.account).toContain(
    "Sheets left out (save one as CSV to import it): Cover\nSheets read: March, April",
  );
});

test("a folder's workbook is read while Excel has it open", async (context) => {
  const files = { "plan.xlsx": await workbook({ Plan: [["Title"], ["Dig"]] }), "~$plan.xlsx": "lock" };
  expect(titlesOf(await createFolder(context, files).from("."))).toEqual(["Dig"]);
});

test("a workbook that is empty, cut short or only called one is refused", async (context) => {
  const folder = createFolder(context);
  const empty = await workbook({ Plan: [] });
  await expect(folder.read("a.xlsx", empty)).rejects.toThrow("it is an empty file");
  for (const content of [empty.subarray(0, 300), "Title\nDig\n", ""]) {
    await expect(folder.read("a.xlsx", content)).rejects.toThrow(/^Cannot import a.xlsx: it is damaged.*Save it again/);
  }
});
