// Requests to a live run, as files in the git folder. Unlike a socket, those also reach a run in another container.

import { randomUUID } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { sleep } from "../core/clock.ts";
import type { Repo } from "../core/context.ts";
import { at } from "../core/context.ts";
import { makeFolder, parseJson, readText, remove, replaceFile } from "../core/files.ts";
import { STOP } from "../core/paths.ts";
import { describeError } from "../core/user-error.ts";
import { branchOfRun, inspectLock } from "../history/lock.ts";
import type { Mailbox } from "./ports.ts";
import type { ChangeRequest } from "./queue/direct-change.ts";
import type { Answer, StoryRequest } from "./requests.ts";

const POLL_MS = 50;
const NOTICEABLE_MS = 2000;

function folderOf({ stateFolder }: Repo): string {
  return join(stateFolder, "requests");
}

export function isRunLive({ root }: Pick<Repo, "root">): boolean {
  const lock = inspectLock(root);
  return lock.state !== "dead" && branchOfRun(lock) !== undefined;
}

/** Gives nothing if the run ends first. */
export async function askRun(
  repo: Repo,
  request: StoryRequest | ChangeRequest,
  onDelay: () => void,
): Promise<Answer | undefined> {
  const file = join(folderOf(repo), `${Date.now()}-${randomUUID()}`);
  makeFolder(folderOf(repo));
  replaceFile(`${file}.request`, JSON.stringify(request));
  const delay = setTimeout(onDelay, NOTICEABLE_MS);
  try {
    while (!existsSync(`${file}.answer`) && isRunLive(repo)) await sleep(POLL_MS);
    return parseJson<Answer>(readText(`${file}.answer`));
  } finally {
    clearTimeout(delay);
    for (const ending of ["request", "answer"]) remove(`${file}.${ending}`);
  }
}

export function openMailbox(repo: Repo): Mailbox {
  const folder = folderOf(repo);
  return {
    isStopRequested: () => existsSync(at(repo, STOP)),
    async answerEach(serve) {
      const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".request")) : [];
      for (const file of names.sort().map((name) => join(folder, name))) {
        const request = parseJson<StoryRequest | ChangeRequest>(readText(file));
        const answer =
          request &&
          (await serve(request).catch((error): Answer => ({ kind: "refused", message: describeError(error) })));
        if (answer) replaceFile(file.replace(/request$/, "answer"), JSON.stringify(answer));
        if (answer || !request) remove(file);
      }
    },
  };
}

/** Whoever sent these to an earlier run has given up, or has served them itself. */
export function emptyMailbox(repo: Repo): void {
  remove(folderOf(repo));
}
