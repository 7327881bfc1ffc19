/** Paths are relative to the repo root, with forward slashes. */
export interface Write {
  kind: "create" | "update";
  path: string;
  content: string | Buffer;
  executable?: boolean;
}

export interface Removal {
  kind: "delete";
  path: string;
}

/** The bytes of each file as a run first saw them. A file that did not exist has no bytes. */
export type Snapshot = ReadonlyMap<string, Buffer | undefined>;

export function writeOf(seen: Snapshot, path: string, content: string | Buffer, executable = false): Write {
  return { kind: seen.get(path) ? "update" : "create", path, content, executable };
}
