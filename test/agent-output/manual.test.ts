import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { AGENTS } from "../../helpers/agents/presets.ts";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const MANUAL = read("../../docs/agents.md").split("\n");
const PINS = JSON.parse(read("../real-agents/clis/package.json")).dependencies;

test.for(AGENTS)("the manual gives $name's command, memory file and pinned version", (agent) => {
  const row = MANUAL.find((line) => line.startsWith(`| \`${agent.name}\` |`));
  const version = PINS[agent.install.split(" ").at(-1)] ?? "not run";

  expect(row).toContain(`\`${[agent.runner.command, ...agent.runner.args].join(" ")}\``);
  expect(row).toContain(`| ${agent.memoryFile} | ${version} |`);
});
