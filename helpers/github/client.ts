// The one way in which the package talks to GitHub: through `gh api`, with the user's own login.

import { execa } from "execa";
import type { WorkTree } from "../core/context.ts";
import { parseJson } from "../core/files.ts";
import { indentedText } from "../core/text.ts";
import { refuse, UserError } from "../core/user-error.ts";

const TIMEOUT_MS = 120_000;
const EXIT_NOT_LOGGED_IN = 4;
const RUN_AGAIN = "Then run this again. Nothing is done twice.";

/** GitHub understood the request, and would not do it. `reason` is its own words. */
export class GitHubRefusal extends UserError {
  reason: string;

  constructor(reason: string) {
    super(`GitHub did not take the request:\n${indentedText(reason)}`, `Fix that. ${RUN_AGAIN}`);
    this.reason = reason;
  }
}

export interface Page<Item> {
  nodes: (Item | null)[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

interface GhResult {
  exitCode?: number;
  out: string;
  error: string;
}

/** For when `gh` cannot do it. */
export function byHand(branch: string): string {
  return `To open the pull request by hand, push ${branch} with git, and use this as its text: plop-ralph report`;
}

export async function runGh({ root, env }: WorkTree, args: string[], input = ""): Promise<GhResult> {
  // These would put colours or a trace into what is read.
  const { GH_FORCE_TTY, CLICOLOR_FORCE, GH_DEBUG, DEBUG, ...plain } = env;
  const options = { cwd: root, env: plain, extendEnv: false, input, timeout: TIMEOUT_MS, reject: false };
  const { exitCode, stdout = "", stderr, timedOut } = await execa("gh", args, options);
  return { exitCode, out: stdout, error: timedOut ? "It gave no answer in time." : stderr || "gh was interrupted." };
}

export async function allPages<Item>(
  readPage: (after: string | null) => Promise<Page<Item> | undefined>,
  first?: Page<Item>,
): Promise<Item[]> {
  const items: Item[] = [];
  let page = first ?? (await readPage(null));
  while (page) {
    items.push(...page.nodes.filter((node) => node !== null));
    page = page.pageInfo.hasNextPage ? await readPage(page.pageInfo.endCursor) : undefined;
  }
  return items;
}

export class GitHub {
  private place: WorkTree & { branch: string };
  private host: string;

  constructor(place: WorkTree & { branch: string }, host: string) {
    this.place = place;
    this.host = host;
  }

  /** A field that names something which does not exist comes back as null. */
  async query<Data>(query: string, variables: object = {}): Promise<Data> {
    const result = await this.api(["graphql", "--input", "-"], JSON.stringify({ query, variables }));
    const { data, errors = [] } = parseJson<{ data?: Data; errors?: { type?: string }[] }>(result.out) ?? {};
    if (data && errors.every(({ type }) => type === "NOT_FOUND")) return data;
    return this.refuse(result);
  }

  async mutate<Data>(query: string, input: object): Promise<Data> {
    const result = await this.api(["graphql", "--input", "-"], JSON.stringify({ query, variables: { input } }));
    const data = result.exitCode === 0 ? parseJson<{ data?: Data }>(result.out)?.data : undefined;
    return data ?? this.refuse(result);
  }

  /** A text from the REST API, such as a log. */
  async download(path: string): Promise<string> {
    let result = await this.api([path]);
    // A newer gh prints no colour codes without this flag, and an older one does not know the flag.
    if (result.error.includes("--allow-escape-sequences")) result = await this.api([path, "--allow-escape-sequences"]);
    return result.exitCode === 0 ? result.out : this.refuse(result);
  }

  private api(args: string[], input?: string): Promise<GhResult> {
    return runGh(this.place, ["api", "--hostname", this.host, ...args], input);
  }

  private refuse({ exitCode, error }: GhResult): never {
    const { host } = this;
    const reason = error.replace(/^gh: /gm, "");
    if (exitCode === EXIT_NOT_LOGGED_IN || reason.includes("(HTTP 401)"))
      refuse(
        `gh is not logged in to ${host}.`,
        `Log in with: gh auth login --hostname ${host}\n${byHand(this.place.branch)}`,
      );
    if (/rate limit|too quickly/i.test(reason))
      refuse(`GitHub's rate limit was reached:\n${indentedText(reason)}`, `Wait until it is lifted. ${RUN_AGAIN}`);
    if (!error.startsWith("gh: "))
      refuse(`gh could not reach ${host}:\n${indentedText(reason)}`, `Check the connection. ${RUN_AGAIN}`);
    throw new GitHubRefusal(reason);
  }
}
