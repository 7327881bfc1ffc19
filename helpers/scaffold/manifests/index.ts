import { posix } from "node:path";
import { parse } from "smol-toml";
import { readJavaScript } from "./javascript.ts";
import { readPython } from "./python.ts";
import { at, foldersUpFrom, inFolder, nameAndDescription, type ProjectFacts, type Reader, readText } from "./read.ts";

const readCargo: Reader = (root, folder) => {
  const text = readText(root, folder, "Cargo.toml");
  if (text === undefined) return undefined;
  return { ...nameAndDescription(at(parse(text), "package")), checks: ["cargo check", "cargo clippy", "cargo test"] };
};

const readGo: Reader = (root, folder) => {
  const text = readText(root, folder, "go.mod");
  if (text === undefined) return undefined;
  const path = /^module[ \t]+"?([^\s"]+)/m.exec(text)?.[1];
  if (!path) throw new Error("it has no module line");
  const name = path.split("/").findLast((part) => !/^v\d+$/.test(part));
  return { name, checks: ["go vet ./...", "go test ./..."] };
};

const readMaven: Reader = (root, folder) => {
  if (readText(root, folder, "pom.xml") === undefined) return undefined;
  const hasWrapper = readText(root, folder, "mvnw") !== undefined;
  return { checks: [`${hasWrapper ? "./mvnw" : "mvn"} --batch-mode verify`] };
};

const READERS: Record<string, Reader> = {
  "package.json": readJavaScript,
  "pyproject.toml": readPython,
  "Cargo.toml": readCargo,
  "go.mod": readGo,
  "pom.xml": readMaven,
};

export interface Manifests extends ProjectFacts {
  /** A manifest that cannot be read suggests nothing, and fails nothing. */
  warnings: string[];
}

/** The name and description at the root, and the checks of the nearest package, from `subfolder` up, that has any. */
export async function readManifests(root: string, subfolder: string): Promise<Manifests> {
  const facts: Manifests = { checks: [], warnings: [] };
  for (const folder of foldersUpFrom(subfolder)) {
    const checks: string[] = [];
    for (const [file, read] of Object.entries(READERS)) {
      try {
        const found = await read(root, folder);
        checks.push(...(found?.checks ?? []));
        if (folder !== "") continue;
        facts.name ??= found?.name;
        facts.description ??= found?.description;
      } catch (error) {
        const reason = (error as Error).message.split("\n")[0];
        facts.warnings.push(`${posix.join(folder, file)} could not be read, so it suggests no answers: ${reason}`);
      }
    }
    if (facts.checks.length === 0) facts.checks = checks.map((check) => inFolder(folder, check));
  }
  return facts;
}
