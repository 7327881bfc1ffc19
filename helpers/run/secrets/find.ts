// Which values are secrets. This is pure.

import { posix } from "node:path";
import { assignmentsInFile, assignmentsInValue } from "./assignments.ts";

const SHORTEST = 12;
const SECRET_WORD =
  /^(\w*(key|token|secret|passw(or)?d)s?|(db|pg|sql|smtp|mail|ftp|admin|root|user)?pass|passphrase|pwd|pat|credentials?|auth|authorization|salt|cookie|dsn|webhook)$/i;
/** These name a setting, or the folder that the shell is in. */
const NOT_SECRET = /^GIT_CONFIG_KEY_\d+$|^PWD$/;
const LOOKUP_KEY = /(partition|sort|shard|foreign|cache|routing|translation)[_-]?key$/i;
/** As in AUTH_URL and COOKIE_NAME. A webhook's address is all that protects it. */
const ABOUT_A_SECRET = /^(url|uri|host|domain|endpoint|name|type|provider|file|path|algorithm|issuer|audience)$/i;
const NUMBER_OR_PATH = /^[\d.]+$|^(~|\.{1,2})?\/[\w./ @-]*$|^\w:\\/;

/** The first group is what comes before the password. */
export const URL_WITH_PASSWORD = /(:\/\/[^\s:@/"']*:)([^\s/"']+)(?=@)/g;

/** It stands for a value that is kept elsewhere, as `${API_KEY}` and `<your key>` do. */
const PLACEHOLDER = /^(\$[A-Z_][A-Z\d_]*|\$\(.*\)|\$?\{\{.*\}\}|\$\{.*\}|<.*>)$/;
/** A value that another assignment follows on its line. */
const FIRST_OF_SEVERAL = /^(?!\$[{(])[^\s;=]+={0,2}(?=[;&\s]{1,9}[\w ]{1,40}=|;$)/;
/** The token in an Authorization header. Only "Bearer" tells of one under any name. */
const BEARER_TOKEN = /(?<=\bBearer )[\w.~+/=-]+/gi;
const ANY_TOKEN = /(?<=\b(?:Bearer|Basic|Token|Bot|ApiKey) )[\w.~+/=-]+/gi;
/** As in "Bearer authentication", "Bearer YOUR_TOKEN" and "Bearer invalid-token-123". */
const ONLY_WORDS = /^([A-Z]?[a-z_.-]+|[A-Z_.-]+)\d{0,3}$/;

function wordsOf(name: string): string[] {
  return name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
}

function marksSecret(name: string): boolean {
  const words = wordsOf(name);
  const isAbout = ABOUT_A_SECRET.test(words.at(-1) ?? "") && !/webhook/i.test(name);
  return !NOT_SECRET.test(name) && !LOOKUP_KEY.test(name) && !isAbout && words.some((word) => SECRET_WORD.test(word));
}

/** A connection string has ordinary options such as authMechanism, so there the last word decides. */
function marksInnerSecret(name: string): boolean {
  const isVariable = name === name.toUpperCase();
  return marksSecret(name) && (isVariable || SECRET_WORD.test(wordsOf(name).at(-1) ?? ""));
}

/** A value of several lines, such as a private key, is known by each of them. */
function partsOf(secret: string): string[] {
  return [...secret.split(/\r?\n|\\n/), ...(FIRST_OF_SEVERAL.exec(secret) ?? [])];
}

function candidatesIn(name: string, value: string): string[] {
  const isMarked = marksSecret(name);
  const inner = assignmentsInValue(value).flatMap(([option, setting]) => (marksInnerSecret(option) ? setting : []));
  const tokens = value.match(isMarked ? ANY_TOKEN : BEARER_TOKEN) ?? [];
  return [
    ...(isMarked ? [value, ...inner] : inner).flatMap(partsOf),
    ...[...value.matchAll(URL_WITH_PASSWORD)].map(([, , password = ""]) => password),
    ...tokens.filter((token) => !ONLY_WORDS.test(token)),
  ];
}

function mayBeSecret(value: string): boolean {
  return (
    value.length >= SHORTEST && !NUMBER_OR_PATH.test(value) && !PLACEHOLDER.test(value) && !value.startsWith("-----")
  );
}

export function secretsAmong(variables: [name: string, value: string | undefined][]): string[] {
  const candidates = variables.flatMap(([name, value = ""]) => candidatesIn(name, value));
  return [...new Set(candidates.map((value) => value.trim()))].filter(mayBeSecret);
}

export function secretsInFile(path: string, text: string): string[] {
  const isKey = /\.(key|pem)$|^id_\w+$/.test(posix.basename(path));
  return secretsAmong(isKey ? [["key", text]] : assignmentsInFile(path, text));
}
