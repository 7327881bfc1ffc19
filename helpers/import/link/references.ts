// Finds the stories that a text names.
import { isId } from "../story/label.ts";
import { oneLine } from "../strings.ts";
import { fieldOf } from "../words/fields.ts";
import { meansNone } from "../words/values.ts";

const MOST_IN_A_RANGE = 50;
const ORDERING =
  /\b(?:(depend(?:s|ent|ing)? (?:up)?on|blocked by|blocked on|builds on)|prerequisites?|until|requires?|needs?|after|once|waits? for)\b(?:[^.\n]|\.\d){0,60}/gi;
const REFERENCE =
  /"[^"]+"|\b(?:story|stories|tasks?|steps?|phases?|tickets?|issues?) #?\d+(?:\.\d+)*|#\d+|\b[a-z]{1,8}-?\d+(?:[.-]\d+)*\b/i;

/** The stories that a dependency field names: `T-1, T-2`, `#3 and #4`, `T1–T4`, `Tasks 1-3`, `US-2 (login)` or a title. */
export function splitReferences(text: string): string[] {
  const pieces = oneLine(text.replaceAll("\n", ","))
    .replace(/\([^()]{0,200}\)|[`*[\]"]/g, "")
    .split(/[,;，、&+]| and /);
  return [...new Set(pieces)]
    .map((piece) => piece.trim().replace(/\.$/, ""))
    .filter((piece) => !meansNone(piece))
    .flatMap((piece) => {
      const ids = piece.split(/[ :/]/).filter(isId);
      return rangeOf(piece) ?? (ids.length > 0 ? ids : [piece]);
    });
}

/** What sentences such as `Blocked by #12.` name. They must say nothing else, and `Needs 2` is too little to go by. */
export function statedReferences(text: string): string[] {
  return text.split(/\n|\. /).flatMap((sentence) => {
    const [, name = "", ids = ""] = /^[-* ]{0,4}(\p{L}{2,12} \p{L}{2,4})[:*]{0,3} (.{1,200})$/u.exec(sentence) ?? [];
    const isOnlyIds = ids.split(/, | and /).every((id) => isId(id.replace(/\.$/, "")));
    return isOnlyIds && fieldOf(name) === "dependsOn" ? [ids] : [];
  });
}

function rangeOf(text: string): string[] | undefined {
  const range =
    /^(\D{0,12})(\d{1,6})(?: ?(?:–|\.\.) ?\1?|(?<=\D\d+) ?- ?\1|(?<=s \d+)-| (?:to|through) \1)(\d{1,6})$/.exec(text);
  const [from, to] = [Number(range?.[2]), Number(range?.[3])];
  if (!range || to <= from || to - from > MOST_IN_A_RANGE) return undefined;
  return Array.from({ length: to - from + 1 }, (_, step) => `${range[1]}${from + step}`);
}

/** Prose that may put one story after another: `once T-2 has landed`, or with no id, `depends on the login story`. */
export function mentionedReferences(text: string): { phrase: string; reference?: string }[] {
  return [...text.matchAll(ORDERING)].flatMap(([words, plainly]) => {
    const named = REFERENCE.exec(words);
    const match = named ?? (plainly ? /\b(?:story|task|step|ticket)\b/i.exec(words) : null);
    if (!match) return [];
    return [{ phrase: words.slice(0, match.index + match[0].length), reference: named?.[0].replaceAll('"', "") }];
  });
}
