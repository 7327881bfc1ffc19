import yaml from "js-yaml";
import { UserError } from "../../core/user-error.ts";
import { MAX_BYTES, MAX_DEPTH, tooDeep } from "../limits.ts";

// Scalars stay as they were typed, so that the ids `1.10` and `007` survive. Unknown tags are read past.
const { null: nullType, merge } = (yaml as unknown as { types: Record<"null" | "merge", yaml.Type> }).types;
const SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [nullType, merge],
  explicit: (["scalar", "sequence", "mapping"] as const).map((kind) => new yaml.Type("", { kind, multi: true })),
});

/** Several documents give the list of them. */
export function parseYaml(pasted: string): unknown {
  // A chat window or a word processor puts no-break spaces where YAML needs plain ones.
  const text = pasted.replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w-]+:[ \u00a0])?/gm, (start) =>
    start.replaceAll("\u00a0", " "),
  );
  const sizes = new Map<unknown, number>();
  const budget = Math.min(text.length * 20 + 10_000, MAX_BYTES * 2);
  const options = { schema: SCHEMA, maxDepth: MAX_DEPTH * 2, maxTotalMergeKeys: budget };
  // An alias costs a few bytes and may stand for any amount, so the size that counts is the expanded one.
  const sizeOf = (value: unknown, depth: number): number => {
    if (typeof value !== "object" || value === null) return String(value).length + 1;
    if (depth > MAX_DEPTH) throw tooDeep();
    const size =
      sizes.get(value) ??
      Object.entries(value).reduce((sum, [key, inner]) => sum + key.length + sizeOf(inner, depth + 1), 1);
    if (size > budget) throw new UserError("its aliases expand to many times its size. Write the stories out in full.");
    sizes.set(value, size);
    return size;
  };
  try {
    const documents = yaml.loadAll(text, undefined, options).filter((document) => document !== null);
    sizeOf(documents, 0);
    return documents.length === 1 ? documents[0] : documents;
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    if (error.reason.includes("maxDepth")) throw tooDeep();
    const where = error.mark ? ` at line ${error.mark.line + 1}, column ${error.mark.column + 1}` : "";
    throw new UserError(`it is not valid YAML${where}: ${error.reason.slice(0, 100)}. Fix it and import it again.`);
  }
}
