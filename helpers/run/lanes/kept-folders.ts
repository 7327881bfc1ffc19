// What a lane keeps from one commit to the next: downloads, and caches that their tools keep right. This is pure.

import { posix } from "node:path";

/** What an install leaves beside a manifest. A folder ends in a slash. */
const DEPENDENCIES = [
  ...["node_modules/", ".yarn/", ".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json"],
  ...[".venv/", "venv/", "poetry.lock", "vendor/", ".bundle/", "deps/", ".tox/", ".nox/"],
];
const CACHES = [".mypy_cache/", ".ruff_cache/", ".gradle/"];

/** These tools answer from a cache that is only as right as the inputs that a project declares. */
export const TASK_CACHES = ["node_modules/.cache/turbo", "node_modules/.cache/nx", "node_modules/.cache/wireit"];

/** The top, and each folder that has one of these manifests. Each ends in a slash, but for the top, which is empty. */
export function projectFolders(manifests: string[]): string[] {
  return [...new Set(["", ...manifests.map((file) => file.slice(0, file.lastIndexOf("/") + 1))])];
}

export function dependencyPaths(manifests: string[]): string[] {
  return projectFolders(manifests).flatMap((folder) => DEPENDENCIES.map((name) => folder + name));
}

export function cachePaths(manifests: string[]): string[] {
  // Maven's folder of the same name keeps the classes of a source file that is gone.
  const cargoTargets = manifests
    .filter(
      (file) => posix.basename(file) === "Cargo.toml" && !manifests.includes(file.replace(/Cargo.toml$/, "pom.xml")),
    )
    .map((file) => file.replace(/Cargo.toml$/, "target/"));
  return [...projectFolders(manifests).flatMap((folder) => CACHES.map((name) => folder + name)), ...cargoTargets];
}

export function mayHoldSource(path: string): boolean {
  return /(^|\/)(vendor|deps|venv|\.bundle|\.yarn|poetry\.lock)\/?$/.test(path);
}
