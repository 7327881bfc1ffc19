// Reading a package.json or a TOML manifest that may be in any state.

import { parse as parseToml } from "smol-toml";

export type Table = Record<string, unknown>;

/** A manifest that does not parse runs nothing, and so counts as empty. */
export function parsedManifest(path: string, text: string): Table {
  try {
    return tableOf(path.endsWith(".toml") ? parseToml(text) : JSON.parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return {};
  }
}

export function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null ? (value as Table) : {};
}
