// Finding out, before an agent starts, whether it will be able to commit.
import { runQuietly } from "./checks.ts";
import type { Context } from "./context.ts";
import { indentedText } from "./text.ts";
import { refuse } from "./user-error.ts";

const SIGNING_TIMEOUT_SECONDS = 20;

/** Signs a commit that is on no branch. Like the agent, it has no terminal on which to ask for a passphrase. */
export async function refuseIfSigningFails(context: Context, tree: string, log: string): Promise<void> {
  const launch = { file: "git", args: ["commit-tree", "-S", "-m", "A test of signing", tree] };
  const result = await runQuietly(context, "git commit-tree -S", launch, SIGNING_TIMEOUT_SECONDS, log);
  if (result.exitCode === 0 || context.interruption.aborted) return;
  refuse(
    `Commits here must be signed, and git cannot sign one without a person:\n${indentedText(result.tail || "It timed out.")}`,
    "Unlock the key for the whole run, or turn signing off here: git config commit.gpgSign false",
  );
}
