import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { createFolder, fixture, titlesOf } from "./support.ts";

const WAYS = {
  "a BOM": (text) => `\ufeff${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "CR alone": (text) => text.replaceAll("\n", "\r"),
  "UTF-16 LE": (text) => iconv.encode(text, "utf-16le", { addBOM: true }),
  "UTF-16 BE": (text) => iconv.encode(text, "utf-16be", { addBOM: true }),
  "UTF-16 with no BOM": (text) => iconv.encode(text, "utf-16le"),
  "Windows-1252": (text) => iconv.encode(text, "windows-1252"),
};
const FILES = ["spreadsheet.csv", "german-numbered-sections.md", "gates.json", "map.yaml", "lines.txt"];

test.for(Object.keys(WAYS))("a file saved with %s reads as the clean one", async (way, context) => {
  const folder = createFolder(context);
  for (const name of FILES) {
    const clean = await folder.read(name, fixture(name));
    expect((await folder.read(name, WAYS[way](fixture(name)))).stories).toEqual(clean.stories);
  }
});

const TABLE = "Title,Status\nPay 5 € – twice,done\nShip it,open\n";

test.for([
  ["semicolons", TABLE.replaceAll(",", ";")],
  ["tabs", TABLE.replaceAll(",", "\t")],
  ["Excel's separator line", `sep=|\n${TABLE.replaceAll(",", "|")}`],
  ["a title above the header", `Spring plan, second draft\n\n${TABLE}`],
  ["empty rows", TABLE.replaceAll("\n", "\n,\n\n")],
  ["a repeated header and a total", `${TABLE}Title,Status\nTotal,2\n`],
  ["a code fence around it", `\`\`\`csv\n${TABLE}\`\`\`\n`],
])("a table with %s reads as the clean one", async ([, text], context) => {
  const { stories } = await createFolder(context).read("plan.csv", text);
  expect(stories.map(({ title, status }) => [title, status])).toEqual([
    ["Pay 5 € – twice", "passed"],
    ["Ship it", "todo"],
  ]);
});

test.for(["gates.json", "map.yaml", "tracker.csv", "kiro-tasks.md", "lines.txt"])(
  "%s is recognised without its extension",
  async (name, context) => {
    const folder = createFolder(context);
    expect(titlesOf(await folder.read("BACKLOG", fixture(name)))).toEqual(
      titlesOf(await folder.read(name, fixture(name))),
    );
  },
);

test("one damaged byte does not garble a UTF-8 file", async (context) => {
  const bytes = Buffer.concat([Buffer.from("Gäste zählen\nMenü "), Buffer.from([0xff])]);
  const imported = await createFolder(context).read("plan.txt", bytes);
  expect(titlesOf(imported)).toEqual(["Gäste zählen", "Menü \ufffd"]);
  expect(imported.account).toContain("not UTF-8");
});

test("text stays text in the story, and cannot steer the terminal in the account", async (context) => {
  const title = "a && `b` $& {{MEMORY_FILE}} \x1b[2J 🎉";
  const imported = await createFolder(context).read(
    "plan.json",
    `[{"__proto__": 1, "title": ${JSON.stringify(title)}}]`,
  );
  expect(titlesOf(imported)).toEqual([title]);
  expect(imported.account).toContain("\\x1b[2J");
});
