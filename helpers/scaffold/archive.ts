import { posix } from "node:path";
import { PRD } from "../core/paths.ts";
import type { Write } from "../files/changes.ts";
import { listIfFolder, refuseOddEntries } from "../files/read.ts";
import { lastRunBranch } from "../history/journal.ts";
import type { RepoSnapshot } from "./inspect.ts";
import { ARCHIVE_FOLDER, PRETTIER_OPT_OUT } from "./layout.ts";
import { archiveFolder } from "./naming.ts";

export interface Archive {
  folder: string;
  writes: Write[];
}

const SELF_IGNORING = { ".gitignore": "*\n", ".prettierrc": PRETTIER_OPT_OUT };

/** A new archive of those `paths` that exist, or nothing when none does. */
export function planArchive({ root, files, time }: RepoSnapshot, paths: string[]): Archive | undefined {
  const copies = paths.flatMap((path) => {
    const bytes = files.get(path);
    return bytes ? [[posix.basename(path), bytes] as const] : [];
  });
  if (copies.length === 0) return undefined;
  refuseOddEntries(root, "folder", [ARCHIVE_FOLDER]);
  // A pattern and not a parser, since a broken prd.json is archived too.
  const oldBranch = /"branchName"\s*:\s*"([^"]*)"/.exec(String(files.get(PRD)))?.[1] ?? lastRunBranch(root) ?? "";
  const folder = archiveFolder(oldBranch, listIfFolder(root, ARCHIVE_FOLDER) ?? [], time);
  const contents = [...Object.entries(SELF_IGNORING), ...copies];
  return {
    folder,
    writes: contents.map(([name, content]) => ({ kind: "create", path: `${folder}/${name}`, content })),
  };
}
