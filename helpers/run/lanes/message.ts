// The message of a story's commit. It is the agent's, and the commit looks like one of the user's own.

import { splitLines } from "../../core/git-output.ts";
import { WORK_PATHS } from "../../core/paths.ts";
import { namesStory } from "../../core/work.ts";
import type { GitPlace } from "../../git/client.ts";
import { git } from "../../git/client.ts";
import type { Authorship } from "../../git/commits.ts";

/** The first of the agent's commits that names the story speaks for all of them. If none does, the last that holds work. */
async function leadingCommit(lane: GitPlace, base: string, head: string, id: string): Promise<string> {
  const log = ["log", "--reverse", "--no-show-signature", "--format=%H %s", `${base}..${head}`, "--"];
  const commits = splitLines(await git(lane, log)).map((line) => /^(\w+) (.*)/.exec(line) ?? []);
  const named = commits.filter(([, , subject = ""]) => namesStory(subject, id));
  const isAside = (subject: string): boolean => /^(wip|fixup|squash)\b|^chore\b.*\b(mark|passed)\b/i.test(subject);
  const leading = named.find(([, , subject = ""]) => !isAside(subject)) ?? named[0];
  if (leading || commits.length < 2) return leading?.[1] ?? head;
  return (await git(lane, ["rev-list", "-1", `${base}..${head}`, "--", ...WORK_PATHS])) || head;
}

/** A hook that runs twice can sign off twice. */
export function withoutRepeatedSignOffs(message: string): string {
  const lines = message.split("\n");
  return lines.filter((line, index) => !line.startsWith("Signed-off-by: ") || lines.indexOf(line) === index).join("\n");
}

/** `others` are the names under which the agent committed. */
function withSignOffOf(user: string, others: string[], message: string): string {
  const isAgents = (line: string): boolean => others.some((name) => line.trim() === `Signed-off-by: ${name}`);
  const lines = message.split("\n").map((line) => (isAgents(line) ? `Signed-off-by: ${user}` : line));
  return withoutRepeatedSignOffs(lines.join("\n"));
}

/** The author is the user, whatever identity was set in the lane. */
export async function authorshipOfWork(lane: GitPlace, base: string, head: string, id: string): Promise<Authorship> {
  const format = "--format=%an <%ae>%x00%cn <%ce>%x00%aI%x00%B";
  const fields = await git(lane, [
    "log",
    "-1",
    "--no-show-signature",
    format,
    await leadingCommit(lane, base, head, id),
    "--",
  ]);
  const [author = "", committer = "", date, message = ""] = fields.split("\0");
  const env = { GIT_AUTHOR_DATE: date };
  if (!message.includes("Signed-off-by: ")) return { message, env };
  const user = (await git(lane, ["var", "GIT_AUTHOR_IDENT"])).replace(/>.*/, ">");
  const marked = message.match(/(?<=^Signed-off-by: ).* \(ralph US-\d+\) <.*>/gm) ?? [];
  return { message: withSignOffOf(user, [author, committer, ...marked], message), env };
}
