import { expect, test } from "vitest";
import { createSandbox } from "../support/sandbox.ts";
import { mustGenerate } from "./generate.ts";

const typicalStory = (number) => `### US-${String(number).padStart(3, "0")}: Filter the task list by label ${number}

As a user with many tasks, I want to filter the list by a label, so that I can focus on one area of my work at a time.

**Acceptance Criteria:**

- [ ] A dropdown above the list offers "All" and every label that is in use
- [ ] Choosing a label shows only the tasks that have it, in the same order as before
- [ ] The choice is kept in the URL, so a reload or a shared link shows the same list
- [ ] When no task matches, the list says so and offers to clear the filter
- [ ] The dropdown can be used with the keyboard alone
`;

/** The bytes of the prompt that the agent is started with, and of the brief that the real driver wrote. */
async function firstIteration(context, storyCount) {
  const repo = createSandbox(context);
  const stories = Array.from({ length: storyCount }, (_, index) => typicalStory(index + 1));
  repo.write("tasks/labels.md", `# Labels\n\n${stories.join("\n")}`);
  repo.commitAll("Add the backlog");
  for (const program of ["claude", "npm"]) repo.addProgram(program, "exit 0");
  await mustGenerate(
    repo,
    ...["--from", repo.path("tasks/labels.md"), "--agent", "claude", "--runtime", "js"],
    ...["--description", "A to-do list for small teams, with labels, due dates and a shared inbox"],
    ...["--check", "npm run typecheck", "--check", "npm run lint", "--check", "npm test"],
  );
  expect(repo.readJson("prd.json").userStories).toHaveLength(storyCount);
  await repo.run("node", [".ralph/ralph.js", "1"]);
  expect(repo.read(".ralph/runs/brief.md")).toContain("keyboard alone");
  const [prompt, brief] = ["prompt.md", "runs/brief.md"].map((file) => Buffer.byteLength(repo.read(`.ralph/${file}`)));
  return { prompt, brief };
}

test.skipIf(process.platform === "win32")(
  "the default prompt and a first brief are within 5,000 bytes, at 10 stories and at 1,000",
  async (context) => {
    const sizes = await firstIteration(context, 10);
    expect(sizes.prompt + sizes.brief).toBeLessThanOrEqual(5000);
    expect(await firstIteration(context, 1000)).toEqual(sizes);
    await context.annotate(`prompt ${sizes.prompt} bytes, brief ${sizes.brief} bytes`);
  },
);
