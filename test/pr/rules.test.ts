import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { shortenedDocument } from "../../cli/views/report/markdown-sections.ts";
import { quote, table, text } from "../../cli/views/report/markdown-text.ts";
import { parseRemoteUrl } from "../../helpers/github/address.ts";
import { wasFinished, withOurPart } from "../../helpers/github/body.ts";
import { sortJobs, storyOfJobs, withFeedback } from "../../helpers/github/feedback.ts";
import { builtItems } from "../../helpers/github/issues.ts";
import { importBacklog } from "../../helpers/import/index.ts";
import { successorsOf } from "../../helpers/plan/replace-story.ts";
import { story } from "../support/loop.ts";

test.for([
  ["https://github.com/acme/notes", "github.com"],
  ["https://x-access-token:pass@GitHub.com/acme/notes.git/", "github.com"],
  ["git@github.com:acme/notes.git", "github.com"],
  ["ssh://git@ssh.github.com:443/acme/notes.git", "ssh.github.com"],
  ["work:acme/notes", "work"],
  ["https://gitlab.example/group/subgroup/notes.git"],
  ["file:///acme/notes.git"],
  ["../acme/notes"],
  ["C:/acme/notes"],
  ["-oProxyCommand=x:acme/notes"],
])("the remote %s", ([url, host]) => {
  expect(parseRemoteUrl(url)).toEqual(host && { host, owner: "acme", name: "notes", isSsh: !url.startsWith("http") });
});

test.for([
  "snake_case, 2 * 3, a < b > c, R&D, a|b, C#, [1, 2], ~/notes, C:\\temp, $5 or $6, -1 and 1.5",
  "`npm test` calls `save(@user, #1)`",
  "-v prints the version",
])("this needs no escape: %s", (raw) => {
  expect(text(raw)).toBe(raw);
});

test.for([
  ["See https://a.example/wiki/Tip_(money).", "See `https://a.example/wiki/Tip_(money)`."],
  ["(as in https://a.example/?q=a|b&c=*_d_*#top)", "(as in `https://a.example/?q=a|b&c=*_d_*#top`)"],
  ['parse("https://a.example/?") works', '`parse("https://a.example/?")` works'],
  [
    "Fixes #12, closes acme/notes#3 and thanks @acme/team.",
    "Fixes `#12`, closes `acme/notes#3` and thanks `@acme/team`.",
  ],
])("a URL stays whole, and nobody is pinged: %s", ([raw, markdown]) => {
  expect(text(raw)).toBe(markdown);
});

test("no text gets a mention, a reference or any markup past the escaping, in a line, a quote or a cell", () => {
  const markdown = new MarkdownIt({ html: true });
  const unit = fc.constantFrom(..."a1  \\``*_[]()<>|~&#!-+=.:\n", "@a", "#1", "](", "~~", "<!--", "&#64;");
  const property = fc.property(fc.string({ unit, maxLength: 14, size: "max" }), (raw) => {
    const cell = table(["A", "B"], [[text(raw), "x"]], [0, 1]).join("\n");
    for (const source of [text(raw), `- ${text(raw)}`, `### ${text(raw)}`, quote(raw), cell]) {
      const tokens = markdown.parse(source, {}).flatMap((token) => token.children ?? token);
      expect(tokens.filter(({ type }) => /html|link|image|^em|^strong|^s_|fence|code_block/.test(type))).toEqual([]);
      expect(tokens.filter(({ type, content }) => type === "text" && /@a|#1/.test(content))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 500) });
});

test("a shortened document always fits, and its most important part is the last to go", () => {
  const items = (word) => Array.from({ length: 20 }, (_, index) => `${word} ${index} `.repeat(3));
  const sections = [
    { lead: "### Minor", items: items("minor"), rank: 2 },
    { lead: "### Major", items: items("major"), isList: true, rank: 1 },
  ];
  for (let room = 0; room < 1400; room++) {
    const document = shortenedDocument(sections, room);
    expect(document.length).toBeLessThanOrEqual(room);
    if (document.includes("minor")) expect(document).toContain("major 19");
  }
  expect(shortenedDocument(sections, 900)).toMatch(/minor 0.*And \d+ more.*major 19/s);
});

test("where a person has deleted a mark, none of their text is taken for ours", () => {
  const first = withOurPart("", false, () => "old");
  const damaged = first.replace(/<!-- plop-ralph: end -->/, "Mine");
  expect(wasFinished(damaged)).toBeUndefined();
  const second = withOurPart(damaged, true, () => "second");
  const third = withOurPart(second, true, () => "third $& $1");
  expect(third).toBe(second.replace("second", () => "third $& $1"));
  expect([third.startsWith(damaged), wasFinished(first), wasFinished(third)]).toEqual([true, false, true]);
});

test("an imported issue is built once all of its stories are, also after it was planned again", async () => {
  const issues = [{ body: "Text", id: "I_kwDOAbc", number: 12, state: "OPEN", title: "[Bug] Saving fails (P1)" }];
  const standardInput = [Buffer.from(JSON.stringify(issues))];
  const { stories } = await importBacklog(["-"], { root: ".", standardInput });
  const passed = (one) => ({ ...one, status: "passed" });
  const built = (userStories) => builtItems({ userStories }, () => true);
  expect(built(stories)).toEqual([]);
  expect(built(stories.map(passed))).toEqual([{ number: 12, titles: [issues[0].title] }]);

  const halves = ["One", "Two"].map((title) => ({ title, acceptanceCriteria: ["It works"] }));
  const [one, two] = successorsOf({ userStories: stories }, stories[0], halves);
  expect(built([passed(one), two])).toEqual([]);
  expect(built([one, two].map(passed))[0].titles).toContain(issues[0].title);
});

test.for([
  'title:\tAdd "due" dates\nstate:\tOPEN\nlabels:\t\nnumber:\t12\n--\nAs in #7.',
  '12\tOPEN\tAdd "due" dates\tbug\t2026-01-31T10:00:00Z',
  JSON.stringify([{ body: 'As in {"number": 7}', number: 12, title: 'Add "due" dates' }]),
])("an issue that was planned is built once every requirement is: %s", (request) => {
  const feature = { request, requirements: ["One", "Two"] };
  const built = (...userStories) => builtItems({ feature, userStories }, () => true);
  const first = story(1, { status: "passed", covers: [1] });
  expect(built(first)).toEqual([]);
  expect(built(first, story(2, { covers: [2] }))).toEqual([]);
  expect(built(first, story(2, { status: "passed", covers: [2] }))).toEqual([
    { number: 12, titles: ['Add "due" dates'] },
  ]);
});

test("a job that fails is news unless its fix has yet to reach CI", () => {
  const jobs = [{ name: "CI / test", state: "failed", url: null, summary: "" }];
  const { prd } = withFeedback({ userStories: [story(1)] }, [storyOfJobs("aaa", jobs)], []);
  const fresh = (backlog, commit, isFixed) => sortJobs(backlog, { commit, jobs, isFixed: () => isFixed }, []).fresh;
  expect(fresh(prd, "bbb", false)).toEqual([]);
  expect(fresh(prd, "bbb", true)).toEqual(jobs);
  expect(fresh({ ...prd, userStories: [story(1)] }, "aaa", true)).toEqual([]);
});
