// The secrets that a run can know of: those in its environment, and in the files that it copies into the lanes.

import { existsSync, statSync } from "node:fs";
import type { Context, OutputMask, Repo } from "../../core/context.ts";
import { at } from "../../core/context.ts";
import { readText } from "../../core/files.ts";
import { splitLines } from "../../core/git-output.ts";
import { tryGit } from "../../git/client.ts";
import { resolveCommit } from "../../git/refs.ts";
import { includedFiles } from "../../git/worktree-include.ts";
import { mapTexts } from "../../text/map-texts.ts";
import { filesInVariables } from "../lanes/copied-files.ts";
import { secretsAmong, secretsInFile } from "./find.ts";
import { masked, newMask, patternOf, withoutCodes, withoutSecrets } from "./mask.ts";

const LARGEST_FILE = 2 ** 16;
/** Agents keep keys in these. They are copied without being listed. */
const AGENTS_SETTINGS = [
  ".claude/settings.local.json",
  ".claude/settings.json",
  ".mcp.json",
  ".gemini/.env",
  "opencode.json",
];

export class Secrets {
  private home: Repo & Pick<Context, "branch">;
  /** Every value that has been considered, and whether it is a secret. */
  private values = new Map<string, boolean>();
  private inText?: RegExp;
  private inBytes?: RegExp;
  private loading?: Promise<void>;
  private published?: string[];

  /** A value that one of the `published` commits tracks is no secret. The default is the branch's tip. */
  constructor(home: Repo & Pick<Context, "branch">, published?: string[]) {
    this.home = home;
    this.published = published;
  }

  load(): Promise<void> {
    return this.loading ?? this.update();
  }

  /** The user may change a file such as .env during a run. */
  update(): Promise<void> {
    this.loading = Promise.resolve(this.loading).then(() => this.learn());
    return this.loading;
  }

  mask(text: string): string {
    return masked(text, this.inText);
  }

  /** For text that is the user's own, where a URL with a password is an example. */
  maskKnown(text: string): string {
    return withoutSecrets(text, this.inText);
  }

  /** A copy of plain data with every text masked. It comes before any escaping, which would disguise a secret. */
  maskAll<Data>(data: Data): Data {
    return mapTexts(data, (text) => this.mask(text));
  }

  newMask(): OutputMask {
    return newMask(this.inBytes);
  }

  get areAny(): boolean {
    return this.inBytes !== undefined;
  }

  areIn(content: Buffer): boolean {
    // Output that was saved to a file may have a colour code inside a secret.
    const hasColours = content.includes("\x1b[") || content.includes("\\u001b[");
    const visible = hasColours ? Buffer.from(withoutCodes(content.toString("latin1")), "latin1") : undefined;
    return [...this.values].some(
      ([value, isSecret]) => isSecret && (content.includes(value) || visible?.includes(value)),
    );
  }

  private async learn(): Promise<void> {
    const { home } = this;
    const isReadable = (file: string): boolean =>
      existsSync(at(home, file)) && statSync(at(home, file)).size <= LARGEST_FILE;
    const copied = [...(await includedFiles(home)), ...(await filesInVariables(home)), ...AGENTS_SETTINGS].filter(
      (file) => !/(^|\/)(node_modules|\.?venv|vendor)\//.test(file),
    );
    const candidates = [
      ...secretsAmong(Object.entries({ ...process.env, ...home.env })),
      ...copied.filter(isReadable).flatMap((file) => secretsInFile(file, readText(at(home, file)))),
    ].filter((value) => !this.values.has(value));
    if (!candidates.length) return;

    // A value that the repository already tracks, such as an example, is no secret.
    const commits = this.published ?? [(await resolveCommit(home, `refs/heads/${home.branch}`)) || "HEAD"];
    const search = [
      "grep",
      "--no-color",
      "--no-line-number",
      "--no-column",
      "-I",
      "-h",
      "-o",
      "-F",
      "-f",
      "-",
      ...commits,
      "--",
    ];
    const tracked = commits.length ? splitLines((await tryGit(home, search, candidates.join("\n"))).out) : [];
    for (const value of candidates) this.values.set(value, !tracked.some((found) => found.includes(value)));
    const secrets = [...this.values].flatMap(([value, isSecret]) => (isSecret ? value : []));
    [this.inText, this.inBytes] = [patternOf(secrets, "utf8"), patternOf(secrets, "latin1")];
  }
}
