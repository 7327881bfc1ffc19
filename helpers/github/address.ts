// Which repository on GitHub a git remote is.

import { execa } from "execa";
import type { WorkTree } from "../core/context.ts";
import { tryGit } from "../git/client.ts";
import { runGh } from "./client.ts";

export interface Address {
  host: string;
  owner: string;
  name: string;
}

const URL_FORM = /^(?<scheme>https?|git|ssh|git\+ssh):\/\/(?:[^/]*@)?(?<host>\w[\w.-]*)(?::\d+)?\/(?<path>.*)$/i;
const SCP_FORM = /^(?:[^/@:]*@)?(?<host>\w[\w.-]+):\/?(?<path>.*)$/;
const OWNER_AND_NAME = /^([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

export function parseRemoteUrl(url: string): (Address & { isSsh: boolean }) | undefined {
  const { scheme = "ssh", host, path = "" } = (URL_FORM.exec(url) ?? SCP_FORM.exec(url))?.groups ?? {};
  const [, owner, name] = OWNER_AND_NAME.exec(path) ?? [];
  return host && owner && name ? { host: host.toLowerCase(), owner, name, isSsh: /ssh/i.test(scheme) } : undefined;
}

/** People with two accounts give each a name in ~/.ssh/config. `ssh -G` only reads that file. */
async function hostBehindAlias({ env }: WorkTree, alias: string): Promise<string> {
  const { stdout = "" } = await execa("ssh", ["-G", alias], { env, extendEnv: false, stdin: "ignore", reject: false });
  return /^hostname (\S+)/m.exec(stdout)?.[1] ?? alias;
}

/** No other host is ever asked, since gh would send it the token of GH_ENTERPRISE_TOKEN. */
async function gitHubHost(place: WorkTree, host: string): Promise<string | undefined> {
  if (/^(www\.|ssh\.)?github\.com$/.test(host)) return "github.com";
  if (host === place.env.GH_HOST?.toLowerCase()) return host;
  return (await runGh(place, ["config", "get", "--host", host, "user"])).out ? host : undefined;
}

/** Nothing if the remote is neither on github.com nor on a host that gh is logged in to. */
export async function addressOf(place: WorkTree, remote: string): Promise<Address | undefined> {
  // `insteadOf` may turn a short name into GitHub's URL, or GitHub's URL into a proxy's.
  const expanded = await tryGit(place, ["remote", "get-url", "--push", remote]);
  const written = await tryGit(place, ["config", `remote.${remote}.url`]);
  for (const url of new Set([expanded.out, written.out])) {
    const parsed = parseRemoteUrl(url);
    if (!parsed) continue;
    let host = await gitHubHost(place, parsed.host);
    if (!host && parsed.isSsh) host = await gitHubHost(place, await hostBehindAlias(place, parsed.host));
    if (host) return { host, owner: parsed.owner, name: parsed.name };
  }
  return undefined;
}
