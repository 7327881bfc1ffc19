// Resolving a conflict in which both sides only added lines at the same place, by keeping both. This is pure.

/** Longer than git's own, so that a line of the file, such as a heading's underline, is never taken for a marker. */
export const MARKER_SIZE = 37;

const marker = (character: string): string => `^${character}{${MARKER_SIZE}}(?: [^\\r\\n]*)?\\r?\\n`;
const LINES = "([\\s\\S]*?)";

/** In the diff3 style: our lines, the base's, and theirs. */
const CONFLICT = new RegExp([marker("<"), marker("\\|"), marker("="), marker(">")].join(LINES), "gm");

const NAME = "([\\w$@./-]+)";
const DEFINITIONS = [
  // def name, export const name, pub fn name, func (r *T) name
  `^(?:\\w+(?:\\(\\w+\\))? +)*?(?:def|class|function\\*?|const|let|var|func|fn|type|interface|struct|enum|trait|module) +(?:\\([^)]*\\) *)?(?:self\\.)?${NAME}`,
  // name = value, "name": value, export NAME=value
  `^(?:export +|readonly +)?["'\`]?${NAME}["'\`]?\\??\\s*(?::(?!//)|=(?!=))`,
  `^["']([^"']+)["']\\s*(?::|=>?)`,
  // A method, a shell function, a section, a case, and a rule of a style sheet.
  `^(?:\\w+ +)*(?!(?:if|for|while|switch|catch)\\b)${NAME} *\\([^()]*\\)(?::[^{]+)? *\\{$`,
  `^\\[([^[\\]]+)\\]$`,
  `^(?:case|when) +([^:]+?):?$`,
  `^([.#][\\w-]+) *\\{`,
].map((pattern) => new RegExp(pattern));

/** What these lines define at their own outermost level. Names inside a new function or object are its own. */
function namesDefinedIn(text: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => /\w/.test(line));
  const depthOf = (line: string): number => line.search(/\S/);
  const outermost = Math.min(...lines.map(depthOf));
  // Lines that finish what is above the conflict may be deeper than those that follow, and count too.
  const firstOutermost = lines.findIndex((line) => depthOf(line) === outermost);
  return lines
    .filter((line, index) => index < firstOutermost || depthOf(line) === outermost)
    .flatMap((line) => DEFINITIONS.map((pattern) => pattern.exec(line.trim())?.[1]).find(Boolean) ?? []);
}

/** Gives nothing unless every conflict in the text is over added lines, of which none would hide another. */
export function keepBothAdditions(text: string): string | undefined {
  const conflicts = [...text.matchAll(CONFLICT)].map(([, ours = "", base = "", theirs = ""]) => ({
    ours,
    base,
    theirs,
  }));
  if (!conflicts.length || conflicts.some(({ base }) => base !== "")) return undefined;
  const ourNames = new Set(conflicts.flatMap(({ ours }) => namesDefinedIn(ours)));
  if (conflicts.some(({ theirs }) => namesDefinedIn(theirs).some((name) => ourNames.has(name)))) return undefined;
  return text.replace(CONFLICT, "$1$3");
}

/** For a file of notes, where no line hides another. Gives nothing if either side changed or removed a line. */
export function keepAllNotes(text: string): string | undefined {
  const linesOf = (side: string): string[] => side.split(/(?<=\n)/).filter(Boolean);
  const conflicts = [...text.matchAll(CONFLICT)];
  const isOnlyAdded = ([, ours = "", base = "", theirs = ""]: string[]): boolean =>
    linesOf(base).every((line) => linesOf(ours).includes(line) && linesOf(theirs).includes(line));
  if (!conflicts.length || !conflicts.every(isOnlyAdded)) return undefined;
  return text.replace(CONFLICT, (_, ours: string, base: string, theirs: string) => {
    const added = linesOf(theirs).filter((line) => !linesOf(base).includes(line));
    return ours + added.join("");
  });
}

/** The same text with the markers that people and agents know. */
export function withUsualMarkers(text: string): string {
  return text.replace(new RegExp(`^([<|=>])\\1{${MARKER_SIZE - 1}}(?=[ \\r\\n])`, "gm"), (_, character) =>
    character.repeat(7),
  );
}
