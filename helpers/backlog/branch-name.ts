// biome-ignore lint/suspicious/noControlCharactersInRegex: git forbids them
const FORBIDDEN = /[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|\/\/|^[-/]|[/.]$|(?:^|\/)\.|\.lock(?:\/|$)|^(?:HEAD|@|)$/;

/** The rules of `git check-ref-format --branch`. */
export function isBranchName(name: string): boolean {
  return !FORBIDDEN.test(name);
}
