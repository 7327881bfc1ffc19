import { quote } from "shlex";
import { safeText } from "./text.ts";

/** One word for a POSIX shell. Control characters are spelled in `$'…'`, so the word is safe to print as well. */
export function shellWord(text: string): string {
  if (safeText(text) === text && !/[\n\t]/.test(text)) return quote(text);
  const spelled = [...text].map((character) => {
    if ("\\'".includes(character)) return `\\${character}`;
    if (safeText(character) === character && !"\n\t".includes(character)) return character;
    return [...Buffer.from(character)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
  });
  return `$'${spelled.join("")}'`;
}

export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(" ");
}
