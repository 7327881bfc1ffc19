import { expect, test } from "vitest";
import { UserError } from "../../helpers/core/user-error.ts";
import { NoStoriesError } from "../../helpers/import/index.ts";
import { createFolder } from "./support.ts";

const times = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("");
const nestedList = (depth) => times(depth, (level) => `${"  ".repeat(level - 1)}- [ ] step\n`);
const nestedJson = (depth) => `{"stories":["Go on"],"x":${"[".repeat(depth - 1)}${"]".repeat(depth - 1)}}`;
const cycle = "- [ ] T1 Hen (depends on T3)\n- [ ] T2 Egg (depends on T1)\n- [ ] T3 Chick (depends on T2)\n";

test.for([
  ["broken JSON", "a.json", '{\n  "stories": [\n    { "title" "x" }\n  ]\n}', "at line 3, column 15: colon expected"],
  ["a merge conflict", "a.json", "[\n<<<<<<< HEAD\n]", "at line 2, column 1: a merge conflict"],
  ["a broken JSON line", "a.jsonl", '{"title":"a"}\n{"title":}\n', "at line 2, column 10"],
  ["broken YAML", "a.yaml", "stories:\n\t- a", "not valid YAML at line 2, column 1"],
  ["an open quote", "a.csv", 'title,status\nGo,done\n"Stop,open\n', "a quoted cell in row 3"],
  ["a cycle", "a.md", cycle, "a cycle, T1 -> T3 -> T2 -> T1."],
  ["a story that waits for itself", "a.json", '[{"id":1,"title":"Go on","dependsOn":[1]}]', "a cycle, 1 -> 1."],
  ["a word processor's file", "a.docx", Buffer.from("PK\x03\x04\x14\0\0\0\x08\0"), "binary"],
  ["a NUL in text", "a.txt", "Go to the café\0 and back", "it has NUL characters"],
  ["a PDF", "a.pdf", "%PDF-1.7\n1 0 obj", "it looks like a binary file"],
  ["over 10 MB", "a.txt", Buffer.alloc(10 * 1024 * 1024 + 1, "a"), "it is over 10 MB"],
  ["10,001 lines", "a.txt", "Go on\n".repeat(10_001), "more than 10,000 stories"],
  ["10,001 rows", "a.csv", `title\n${"Go on\n".repeat(10_001)}`, "more than 10,000 stories"],
  ["10,001 entries", "a.json", Array(10_001).fill("Go on"), "more than 10,000 stories"],
  ["10,001 checkboxes", "a.md", "- [ ] Go\n".repeat(10_001), "more than 10,000 stories"],
  ["a million columns", "a.csv", `title${",".repeat(1_000_000)}\nGo on\n`, "more than 16,384 columns"],
  ["JSON5", "a.json5", "{ stories: ['Go on'] }", "not valid JSON at line 1, column 3"],
  ["a million values", "a.json", [Array(1_000_001).fill(0)], "more values than 10,000 stories need"],
  ["a million lines", "a.md", "a\n".repeat(1_000_001), "more lines than 10,000 stories need"],
  ["65 levels of JSON", "a.json", nestedJson(65), "more than 64 levels"],
  ["65 levels of YAML", "a.yaml", nestedJson(65), "more than 64 levels"],
  ["65 levels of Markdown", "a.md", nestedList(65), "more than 64 levels"],
  ["endless brackets", "a.yaml", "[".repeat(100_000), "more than 64 levels"],
  ["an alias that holds itself", "a.yaml", "stories: &a [*a]", "more than 64 levels"],
  [
    "an alias bomb",
    "a.yaml",
    `a0: &a0 [x]\n${times(40, (n) => `a${n}: &a${n} [*a${n - 1}, *a${n - 1}]\n`)}`,
    "aliases expand",
  ],
])("refuses %s", async ([, name, content, cause], context) => {
  const error = await createFolder(context)
    .read(name, content)
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error).not.toBeInstanceOf(NoStoriesError);
  expect(error.message).toContain(`Cannot import ${name}: `);
  expect(error.message).toContain(cause);
});

test.for([
  ["64 levels of JSON", "a.json", nestedJson(64), 1],
  ["64 levels of YAML", "a.yaml", nestedJson(64), 1],
  ["64 levels of Markdown", "a.md", nestedList(64), 1],
  ["a chain of 10,000 stories", "a.csv", `id,title,after\n${times(10_000, (n) => `T${n},Go on,T${n + 1}\n`)}`, 10_000],
  ["more than 10,000 criteria", "a.md", times(2, (n) => `## US-${n}: Go\n${"- [ ] Goes\n".repeat(5001)}`), 2],
  ["more than 10,000 rows of criteria", "a.csv", `Title,Criteria\nGo,Ends\n${",Goes\n".repeat(10_000)}`, 1],
])("accepts %s", async ([, name, content, count], context) => {
  expect((await createFolder(context).read(name, content)).stories).toHaveLength(count);
});

test("a path that is not there is named", async (context) => {
  await expect(createFolder(context).from("plan.md")).rejects.toThrow("Cannot import plan.md: there is no such file");
});

test.for([
  ["a.md", "# Idea\n\nSomething with maps.\n", "Markdown with 1 heading, 1 paragraph and 0 list items"],
  ["a.json", '{"stories":[]}', "JSON with the keys stories (empty)"],
  ["a.json", "[]", "JSON with a list of 0 entries"],
  ["a.yaml", "7", "YAML with no keys"],
  ["a.csv", "Title,Status\n", "a table of 0 rows"],
  ["a.txt", " \n", "an empty file"],
])("with no stories in %s, it says what was seen and shows what a story is", async ([name, content, seen], context) => {
  const error = await createFolder(context)
    .read(name, content)
    .catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NoStoriesError);
  expect(error.message).toContain(`Found no stories in ${name}: it is ${seen}`);
  expect(error.message).toContain("plop-ralph plan --from");
  const example = error.message.match(/^ {2}.*/gm).map((line) => line.trim());
  const { stories } = await createFolder(context).read("example.md", example.join("\n"));
  expect([example.length, stories.length, stories[0].acceptanceCriteria.length]).toEqual([3, 1, 2]);
});

test("a long cycle is cut short", async (context) => {
  const stories = Array.from({ length: 20 }, (_, at) => ({ id: at, title: "Go on", dependsOn: (at + 1) % 20 }));
  await expect(createFolder(context).read("a.json", stories)).rejects.toThrow("9 -> 10 more -> 0.");
});

test("a device is no file", async (context) => {
  await expect(createFolder(context).from("/dev/null")).rejects.toThrow("it is not a regular file");
});

test("the limit on stories is for all the files together", async (context) => {
  const folder = createFolder(context, { "a.txt": "Go on\n".repeat(5001), "b.txt": "Go on\n".repeat(5001) });
  await expect(folder.from(".")).rejects.toThrow("Cannot import b.txt: there are more than 10,000 stories");
});

test("an empty folder has no stories", async (context) => {
  await expect(createFolder(context).from(".")).rejects.toThrow("it is a folder of 0 readable files");
});

test.for([
  ["a.json", " ", /it is an empty file/],
  ["a.json", { name: "Shop", stories: [] }, /the keys name, stories \(empty\)/],
  ["a.json", { name: "Shop" }, /refused\nTo have your agent turn free prose/],
  ["a.csv", "Id,Status\n1,open", /refused\nTo have your agent turn free prose/],
] as const)("%s with %j has no stories, and no shape to offer", async ([name, content, message], context) => {
  await expect(createFolder(context).read(name, content)).rejects.toThrow(message);
});

test("a path through a file is not there", async (context) => {
  await expect(createFolder(context, { a: "" }).from("a/b")).rejects.toThrow("no such file");
});
