import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";
import { sampledOutsideCi } from "../support/sample.ts";
import { requireTools } from "../support/tools.ts";

const AGENT = `case "$2" in *"$RALPH mark"*) ;; *) exit 9 ;; esac
echo done >"$RALPH_STORY_ID.txt"
$RALPH mark "$RALPH_STORY_ID" passed && git add -A && git commit -q -m "feat: $RALPH_STORY_ID"`;

const TOOLS = { js: ["node"], ts: ["bun"], py: ["python3"], sh: ["bash", "jq"] };

test.for(sampledOutsideCi("the first run", Object.entries(TOOLS)))(
  "on %s, the printed command takes a new backlog to passed",
  async ([runtime, tools], context) => {
    requireTools(context, ...tools);
    const project = createProject(context, { tools });
    project.addProgram("claude", AGENT);
    project.write(".gitignore", "dist\r\nbuild");
    project.commitAll("Start");
    await project.scaffold("--runtime", runtime, "--story", "Two", "--check", "test -f US-001.txt");
    const { stdout } = await project.amend(["--yes", "--story", "Three", "--criterion", "It counts"]);
    const command = /with the driver.*\n +(.*)/.exec(stdout)[1];

    const { code, output } = await project.run("sh", ["-c", command], { env: { RALPH: command } });

    expect(code, output).toBe(0);
    expect(project.prd().userStories.map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);
    expect(project.git("status", "--porcelain")).toBe("");
  },
);
