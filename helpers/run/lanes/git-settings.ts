// Which of the user's git settings a lane gets, and which it gets in their place. This is pure.

import { isAbsolute, resolve } from "node:path";

/** As `git config --list` gives it: the section and the name are in lower case. A bare key has no value. */
export type Setting = [key: string, value?: string];

const LEFT_OUT = [
  /^core\.(bare|worktree|repositoryformatversion|sparsecheckout.*|splitindex|sharedrepository)$/,
  /^(extensions|include|includeif|credential|maintenance)\./,
  /^index\.sparse$|^http\.(.*\.)?(extraheader|cookiefile)$|^remote\..*\.pushurl$/,
];

const NOWHERE = "a-lane-cannot-push://";

const OVERRIDES: Setting[] = [
  [`url.${NOWHERE}.pushinsteadof`, ""],
  // The run signs the story's commit, so the agent needs no key.
  ["commit.gpgsign", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
  ["core.fsmonitor", "false"],
  ["core.logallrefupdates", "true"],
  ["submodule.recurse", "false"],
  // A prune in a lane would delete from a shared store what only the user's checkout needs.
  ["lfs.storage", "lfs"],
];

export function parseSettings(listing: string): Setting[] {
  return listing
    .split("\0")
    .filter(Boolean)
    .map((entry) => (entry.includes("\n") ? (entry.split(/\n(.*)/s, 2) as Setting) : [entry]));
}

export function settingNamed(settings: Setting[], key: string): string | undefined {
  return settings.findLast(([other]) => other === key)?.[1];
}

/** A lane reads the global settings too, and a key with several values would have each of them twice. */
function withoutInherited(settings: Setting[], inherited: Setting[]): Setting[] {
  const left = [...inherited];
  return settings.filter(([key, value]) => {
    const next = left.findIndex(([other]) => other === key);
    const isInherited = next >= 0 && left[next]?.[1] === value;
    if (isInherited) left.splice(next, 1);
    return !isInherited;
  });
}

function remoteUrlForLane(url: string, checkout: string): string {
  if (/^https?:/.test(url)) return url.replace(/\/\/[^/]*@/, "//");
  return url.startsWith(".") && !isAbsolute(url) ? resolve(checkout, url) : url;
}

/** `effective` is all that holds in the checkout, and `inherited` what holds outside any repository. */
export function settingsForLane(effective: Setting[], inherited: Setting[], checkout: string): Setting[] {
  const isRemoteUrl = (key: string): boolean => /^remote\..*\.url$/.test(key);
  const own = withoutInherited(effective, inherited)
    .filter(([key]) => !LEFT_OUT.some((pattern) => pattern.test(key)))
    .map(
      ([key, value]): Setting => (isRemoteUrl(key) && value ? [key, remoteUrlForLane(value, checkout)] : [key, value]),
    );
  const pushUrls = own
    .filter(([key]) => isRemoteUrl(key))
    .map(([key]): Setting => [key.replace(/url$/, "pushurl"), NOWHERE]);
  const objectFormat = settingNamed(effective, "extensions.objectformat");
  const format: Setting[] = objectFormat
    ? [
        ["core.repositoryformatversion", "1"],
        ["extensions.objectformat", objectFormat],
      ]
    : [["core.repositoryformatversion", "0"]];
  return [...format, ...own, ...pushUrls, ...OVERRIDES];
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}

/** The text of a `config` file. */
export function formatSettings(settings: Setting[]): string {
  const lines = settings.map(([key, value]) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? [];
    const heading = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${heading}]\n\t${name}${value === undefined ? "" : ` = ${quoted(value)}`}\n`;
  });
  return lines.join("");
}
