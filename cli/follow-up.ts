// `plop-ralph follow-up`: makes a story of something that an agent noticed.

import type { Command } from "commander";
import { storiesAfter } from "../helpers/backlog/numbering.ts";
import { withFormerStories } from "../helpers/backlog/removed-ids.ts";
import { shorten } from "../helpers/core/text.ts";
import { UserError } from "../helpers/core/user-error.ts";
import { openFollowUps } from "../helpers/history/follow-ups.ts";
import type { CommandContext } from "../helpers/run/backlog-file.ts";
import { changeBacklog, readBacklogFile } from "../helpers/run/backlog-file.ts";
import { idsInHistory } from "../helpers/scaffold/ids-in-history.ts";
import { whatFollows, withBacklog } from "./workplace.ts";

export function addFollowUp(program: Command): void {
  program
    .command("follow-up")
    .summary("Make a story of something that an agent noticed")
    .description(
      "Builders and reviewers note what they notice outside their story. With no number, this lists those notes.",
    )
    .argument("[N]", "The note's number, as status and the report give it.")
    .action((word?: string) => withBacklog((place) => followUp(place, word)));
}

async function followUp(place: CommandContext, word: string | undefined): Promise<void> {
  const { repo, terminal } = place;
  const { prd } = await readBacklogFile(repo);
  const open = openFollowUps(repo.root, prd);
  const listing =
    open.map(({ number, story, text }) => `${number}. ${text} (${story})`).join("\n") || "No follow-up is open.";
  if (word === undefined) return terminal.print(listing);
  const chosen = open.find(({ number }) => String(number) === word);
  if (!chosen) throw new UserError(`There is no open follow-up ${word}.`, listing);

  const typed = {
    title: shorten(chosen.text, 80),
    description: `An agent noticed this while it worked on ${chosen.story}:\n\n${chosen.text}`,
    acceptanceCriteria: [`This is dealt with, and a test shows it where one can: ${chosen.text}`],
  };
  const former = await idsInHistory(repo, prd.branchName);
  let id = "";
  await changeBacklog(place, `add follow-up ${word}`, (current) => {
    const added = storiesAfter(withFormerStories(current, former), [typed]);
    id = added[0]?.id ?? "";
    return { ...current, userStories: [...current.userStories, ...added] };
  });
  terminal.print(`Added ${id}: ${typed.title}\n${whatFollows(repo)}`);
}
