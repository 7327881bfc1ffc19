import { readFileSync } from "node:fs";
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";

interface Fields {
  properties: Record<string, unknown>;
}

export const SCHEMA: { properties: { loop: Fields }; definitions: { runner: Fields; story: Fields } } = JSON.parse(
  readFileSync(new URL("../../templates/prd.schema.json", import.meta.url), "utf8"),
);

let validate: ValidateFunction | undefined;

export function schemaErrors(document: unknown): ErrorObject[] {
  validate ??= compile();
  return validate(document) ? [] : (validate.errors ?? []);
}

function compile(): ValidateFunction {
  // Checking the schema itself would double the start-up cost, so a test does that.
  const options = { allErrors: true, verbose: true, meta: false, validateSchema: false, code: { optimize: false } };
  return new Ajv(options).compile(SCHEMA);
}
