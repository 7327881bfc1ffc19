// What the user asks to have planned: their words, and the files that they name.

import { lacksCriterion } from "../../helpers/backlog/story-warnings.ts";
import type { Story } from "../../helpers/backlog/types.ts";
import { UserError } from "../../helpers/core/user-error.ts";
import type { ImportedBacklog, ImportOptions } from "../../helpers/import/index.ts";
import type { Interviewer } from "../../helpers/interview/interviewer.ts";
import { notEmpty } from "../../helpers/interview/validators.ts";
import { asLine } from "../../helpers/plan/plan-form.ts";
import { countOf } from "../../helpers/text/wording.ts";

export interface Request {
  text: string;
  /** The open items of a backlog that the importer could read, and those that were done already. */
  requirements: string[];
  finished: string[];
  /** The requirements are the criteria of a story that is being replaced, and must stay criteria. */
  areCriteria?: boolean;
}

const LONGEST_REQUEST = 200_000;
const MOST_REQUIREMENTS = 200;

/** A story that has criteria of its own keeps them all. */
function requirementsOf(story: Story): string[] {
  const { title, acceptanceCriteria } = story;
  return lacksCriterion(story)
    ? [asLine(title)]
    : acceptanceCriteria.map((criterion) => asLine(`${title}: ${criterion}`));
}

/** The importer takes each line of plain text for a story. A planner must keep those, so sentences are left to it. */
function isProse({ shapes, stories }: ImportedBacklog, text = ""): boolean {
  return (
    shapes[0]?.name === "lines" && /[.,!?。]\s*$/m.test(text) && stories.every(({ status }) => status !== "passed")
  );
}

async function readFiles(interviewer: Interviewer, paths: string[], options: ImportOptions): Promise<Request> {
  const request: Request = { text: "", requirements: [], finished: [] };
  if (!paths.length) return request;
  const { importBacklog, NoStoriesError, readAsText } = await import("../../helpers/import/index.ts");
  for (const path of paths) {
    const text = await readAsText(path, options);
    const read = await importBacklog([path], options).catch((error) => {
      if (error instanceof NoStoriesError && text !== undefined) return undefined;
      throw error;
    });
    const backlog = read && !options.shape && isProse(read, text) ? undefined : read;
    const stories = backlog?.stories ?? [];
    const open = stories.filter(({ status }) => status !== "passed");
    if (backlog && !open.length)
      throw new UserError(`Every item in ${path} is finished, or in the backlog already.`, "There is nothing to plan.");
    if (backlog)
      interviewer.print(
        `${path} has ${countOf(open.length, "open item")}, and ${stories.length - open.length} finished.`,
      );
    request.text += `\n\n${text ?? open.map(({ title, description }) => `${title}\n${description}`).join("\n\n")}`;
    request.requirements.push(...open.flatMap(requirementsOf));
    request.finished.push(...stories.filter((story) => !open.includes(story)).map(({ title }) => asLine(title)));
  }
  return request;
}

export async function readRequest(
  interviewer: Interviewer,
  words: string[],
  paths: string[],
  options: ImportOptions,
): Promise<Request> {
  const files = await readFiles(interviewer, paths, options);
  let text = `${words.join(" ")}${files.text}`.trim();
  if (!text && !paths.length && interviewer.isAttended)
    text = await interviewer
      .prompterToConfirm("the idea")
      .text({ message: "What do you want built?", validate: notEmpty });
  if (!/[\p{L}\p{N}]/u.test(text))
    throw new UserError(
      "There is nothing to plan.",
      'Say what you want, as in: plop-ralph plan "add due dates". Or name a file with --from.',
    );

  const requirements = [...new Set(files.requirements)];
  const excess =
    (text.length > LONGEST_REQUEST && `${text.length} characters, and may have ${LONGEST_REQUEST}`) ||
    (requirements.length > MOST_REQUIREMENTS && `${requirements.length} open items, and may have ${MOST_REQUIREMENTS}`);
  if (excess) throw new UserError(`The request has ${excess}. No agent was started.`, "Plan one part of it at a time.");
  return { ...files, text, requirements };
}
