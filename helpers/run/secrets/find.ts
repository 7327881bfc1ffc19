// Which values are secrets. This is pure.

import { posix } from "node:path";

const SHORTEST = 12;
const SECRET_WORD =
  /^(\w*(key|token|secret|passw(or)?d)s?|pass|passphrase|pwd|pat|credentials?|auth|authorization|salt|cookie|dsn|webhook)$/i;
/** These name a setting, or the folder that the shell is in. */
const NOT_SECRET = /^GIT_CONFIG_KEY_\d+$|^PWD$/;
/** As in AUTH_URL and COOKIE_NAME. A webhook's address is all that protects it. */
const ABOUT_A_SECRET = /^(url|uri|host|domain|endpoint|name|type|provider|file|path|algorithm|issuer|audience)$/i;
const NUMBER_OR_PATH = /^[\d.]+$|^(~|\.{1,2})?\/[\w./ @-]*$|^\w:\\/;

/** The first group is what comes before the password. */
export const URL_WITH_PASSWORD = /(:\/\/[^\s:@/"']*:)([^\s/"']+)(?=@)/g;

/** As in .env, YAML, JSON, TOML and .npmrc. */
const ASSIGNMENT =
  /([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(?![{[]|\/\/|_authToken)([^\r\n]*))/g;

function marksSecret(name: string): boolean {
  const words = name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/);
  const isAbout = ABOUT_A_SECRET.test(words.findLast(Boolean) ?? "") && !/webhook/i.test(name);
  return !NOT_SECRET.test(name) && !isAbout && words.some((word) => SECRET_WORD.test(word));
}

/** A value of several lines, such as a private key, is known by each of them. */
export function secretsAmong(variables: [name: string, value: string | undefined][]): string[] {
  const values = variables.flatMap(([name, value = ""]) => {
    const passwords = [...value.matchAll(URL_WITH_PASSWORD)].map(([, , password = ""]) => password);
    return marksSecret(name) ? [...value.split(/\r?\n|\\n/), ...passwords] : passwords;
  });
  return values
    .map((value) => value.trim())
    .filter((value) => value.length >= SHORTEST && !NUMBER_OR_PATH.test(value) && !value.startsWith("-----"));
}

export function secretsInFile(path: string, text: string): string[] {
  if (/\.(key|pem)$|^id_\w+$/.test(posix.basename(path))) return secretsAmong([["key", text]]);
  const assignments = [...text.matchAll(ASSIGNMENT)];
  return secretsAmong(
    assignments.map(([, name = "", double, single, bare]) => [name, double ?? single ?? bare?.replace(/\s+#.*/, "")]),
  );
}
