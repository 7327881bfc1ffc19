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

test.for([
  ["windows-1251", "Название,Статус\nНапечатать список гостей,готово\n", "Напечатать список гостей"],
  ["windows-1250", "Tytuł,Status\nWydrukuj listę gości na przyjęcie,gotowe\n", "Wydrukuj listę gości na przyjęcie"],
  ["cp932", "タイトル,状態\n招待客の一覧を印刷する,完了\n", "招待客の一覧を印刷する"],
  ["gb18030", "标题,状态\n打印客人的名单,已完成\n", "打印客人的名单"],
])("a spreadsheet in %s is read, and the account names the encoding", async ([encoding, text, title], context) => {
  const { stories, account } = await createFolder(context).read("plan.csv", iconv.encode(text, encoding));
  expect(stories).toMatchObject([{ title, status: "passed" }]);
  expect(account).toMatch(new RegExp(`Read as: ${encoding}`, "i"));
});

test.for(["Add the café", "Tags are read — at last", "Only ASCII"])("%s stays UTF-8", async (title, context) => {
  const imported = await createFolder(context).read("plan.txt", title);
  expect(titlesOf(imported)).toEqual([title]);
  expect(imported.account).not.toContain("UTF-8");
});

test("text that opens like a bitmap is refused, and the remedy works", async (context) => {
  const folder = createFolder(context);
  await expect(folder.read("plan.txt", "BMI is shown")).rejects.toThrow("save it as UTF-8 with a BOM");
  expect(titlesOf(await folder.read("plan.txt", "\ufeffBMI is shown"))).toEqual(["BMI is shown"]);
});

test("an accent far into a long file is read", async (context) => {
  const imported = await createFolder(context).read("plan.md", `${"Notes.\n".repeat(40_000)}\n- [ ] Add the café\n`);
  expect(titlesOf(imported)).toEqual(["Add the café"]);
});

test.for([
  ["plan.md", "## US-1: Walk\n- [ ] Far\n\x1b[1;32m## US-2: Run\x1b[0m\n- [ ] Fast\n"],
  ["plan.md", "\x1b[33m- [ ]\x1b(B\x1b[m Walk\n- [ ] \x1b[38;5;208mRun\x1b[0m\n"],
  ["plan.json", '\x1b[1m[\x1b[0m{\x1b[34m"title"\x1b[0m: "Walk"}, {"title": "Run"}]'],
])("colour codes that were pasted into %s are no part of it", async ([name, text], context) => {
  const folder = createFolder(context);
  expect(titlesOf(await folder.read(name, text))).toEqual(["Walk", "Run"]);
  expect(titlesOf(await folder.read(name, WAYS["UTF-16 LE"](text)))).toEqual(["Walk", "Run"]);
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
