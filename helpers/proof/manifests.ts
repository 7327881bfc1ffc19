// The files that say what a project depends on.

import picomatch from "picomatch";

export const LOCKFILES = [
  ...["pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json", "npm-shrinkwrap.json"],
  ...["uv.lock", "poetry.lock", "Pipfile.lock", "Gemfile.lock", "composer.lock", "mix.lock", "Cargo.lock", "go.sum"],
];

const MANIFESTS = [
  ...LOCKFILES,
  ...["package.json", "pnpm-workspace.yaml", "pyproject.toml", "requirements*.txt", "Pipfile"],
  ...["Cargo.toml", "go.mod", "Gemfile", "composer.json", "mix.exs", "pom.xml", "build.gradle", "build.gradle.kts"],
];

/** Globs for those, and for the other files that change what an install does. */
export const MANIFEST_PATTERNS = [
  ...MANIFESTS,
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "bunfig.toml", "patches/*.patch"],
  ...["setup.py", "setup.cfg", "uv.toml", "poetry.toml", ".python-version"],
];

export const isDependencyFile: (path: string) => boolean = picomatch(MANIFESTS, { basename: true });
