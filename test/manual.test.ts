import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { PROJECT_ROOT } from "./support/tools.ts";

const PAGES = ["README.md", "CHANGELOG.md", ...readdirSync(join(PROJECT_ROOT, "docs")).map((name) => `docs/${name}`)];
const MARKDOWN_PAGES = PAGES.filter((page) => page.endsWith(".md"));

const read = (file) => readFileSync(resolve(PROJECT_ROOT, file), "utf8");
const proseOf = (file) => read(file).replace(/^```.*?^```$/gms, "");

/** As GitHub makes them from the headings. */
function anchorsOf(file) {
  const headings = [...proseOf(file).matchAll(/^#+ (.*)$/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function leadsSomewhere(page, link) {
  const [path, anchor] = link.split("#");
  const target = path ? resolve(PROJECT_ROOT, dirname(page), path) : page;
  return (!path || existsSync(target)) && (!anchor || anchorsOf(target).includes(anchor));
}

test.for(MARKDOWN_PAGES)("every link in %s leads somewhere", (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test("the README links to every page", () => {
  expect(PAGES.slice(1).filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test("the reference names every field of prd.json", () => {
  const { properties, definitions } = JSON.parse(read("templates/prd.schema.json"));
  const parts = [{ properties }, properties.loop, properties.feature, definitions.story];
  const fields = parts.flatMap((part) => Object.keys(part.properties));
  expect(fields.filter((field) => !new RegExp(`\`${field}\\??\``).test(read("docs/reference.md")))).toEqual([]);
});

test("the changelog and the install page name the package's version", () => {
  const { version } = JSON.parse(read("package.json"));
  expect(read("CHANGELOG.md")).toContain(`\n## ${version}\n`);
  expect(read("docs/install.md")).toContain(`plop-pack-ralph-${version}.tgz`);
});
