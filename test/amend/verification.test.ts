import { expect, test } from "vitest";
import { afterWriting } from "../support/file-faults.ts";
import { AMEND, createProject } from "../support/project.ts";

const DAMAGE = [
  ["prd.json exists and is valid", (prd) => delete prd.userStories[1].title],
  ["it has the old stories plus the new", (prd) => prd.userStories.pop()],
  ["it has the old stories plus the new", (prd) => prd.userStories.push({ ...prd.userStories[1], id: "US-003" })],
  ["everything that was there is unchanged", (prd) => Object.assign(prd.userStories[0], { title: "Other" })],
  ["everything that was there is unchanged", (prd) => delete prd.unknown],
  [
    "new stories have an id, a criterion and their status",
    (prd) => Object.assign(prd.userStories[1], { status: "passed" }),
  ],
  ["new stories have an id, a criterion and their status", (prd) => Object.assign(prd.userStories[1], { id: "2" })],
  ["new stories have an id, a criterion and their status", (prd) => prd.userStories[1].acceptanceCriteria.pop()],
  ["new priorities come after every old one", (prd) => Object.assign(prd.userStories[1], { priority: 1 })],
  ["ids are unique", (prd) => Object.assign(prd.userStories[1], { id: "US-001" })],
  ["at most one story is in progress", (prd) => Object.assign(prd.userStories[1], { status: "in_progress" })],
];

test.for(DAMAGE)("the row %j can fail, and the old bytes come back (%#)", async ([row, damage], context) => {
  const project = createProject(context);
  await project.scaffold();
  project.editPrd((prd) => Object.assign(prd, { unknown: 1 }));
  project.write(
    "prd.json",
    `\uFEFF${project.read("prd.json").replace('"todo"', '"in_progress"').replaceAll("\n", "\r\n")} `,
  );
  afterWriting(project.path("prd.json"), () => project.editPrd(damage));
  const { stdout } = await project.refuses(() => project.amend(AMEND), /Verification failed.*--story 'Delete a task'/s);
  expect(stdout).toContain(`  FAIL  ${row}\n`);
});

test("a prd.json that has vanished is put back too", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  afterWriting(project.path("prd.json"), () => project.remove("prd.json"));
  await project.refuses(() => project.amend(AMEND), "prd.json is missing.");
});

test("drift in .ralph/ is the only other row: it warns, and changes the closing message", async (context) => {
  const project = createProject(context);
  await project.scaffold();
  afterWriting(project.path("prd.json"), () => {
    project.write(".ralph/progress.txt", "changed");
    project.remove(".ralph/package.json");
  });
  const { code, stdout } = await project.amend(AMEND);
  expect(code).toBe(0);
  expect(stdout.match(/(?<= {2}ok {4}).*/g)).toEqual([...new Set(DAMAGE.map(([row]) => row))]);
  expect(stdout).toContain("  warn  .ralph/ is unchanged (sha256)");
  expect(stdout).toMatch(
    /drift detected.*\n +.ralph\/progress.txt\n +.ralph\/package.json\n.*only after reviewing drift/s,
  );
  expect(project.read(".ralph/progress.txt")).toBe("changed");
  expect(project.prd().userStories).toHaveLength(2);
});
