// The files that say what a project depends on, and the command that installs it.

/** The first of each group whose lockfile is at the top of the repo is run. Cargo and Go fetch what they need. */
const INSTALLERS: [lockfile: string, command: string][][] = [
  [
    ["pnpm-lock.yaml", "pnpm install --frozen-lockfile"],
    ["yarn.lock", "yarn install --frozen-lockfile"],
    ["bun.lock", "bun install --frozen-lockfile"],
    ["bun.lockb", "bun install --frozen-lockfile"],
    ["package-lock.json", "npm ci"],
    ["npm-shrinkwrap.json", "npm ci"],
  ],
  [
    ["uv.lock", "uv sync --frozen"],
    ["poetry.lock", "poetry install"],
    ["Pipfile.lock", "pipenv sync --dev"],
  ],
  [["Gemfile.lock", "bundle install"]],
  [["composer.lock", "composer install"]],
  [["mix.lock", "mix deps.get"]],
];

export const LOCKFILES = [...INSTALLERS.flat().map(([lockfile]) => lockfile), "Cargo.lock", "go.sum"];
export const DEPENDENCY_FILES = [
  ...LOCKFILES,
  ...["package.json", "pnpm-workspace.yaml", "pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile"],
  ...["Cargo.toml", "go.mod", "Gemfile", "composer.json", "mix.exs", "pom.xml", "build.gradle", "build.gradle.kts"],
];

export function isDependencyFile(path: string): boolean {
  return DEPENDENCY_FILES.includes(path.slice(path.lastIndexOf("/") + 1));
}

/** `files` are the project's dependency files, and `packageJson` the text of the one at the top. Empty for none. */
export function installCommand(files: string[], packageJson: string): string {
  const commands = INSTALLERS.map((group) => group.find(([lockfile]) => files.includes(lockfile))?.[1]);
  if (!commands[0] && /"(devD|d)ependencies"\s*:\s*\{\s*"/.test(packageJson))
    commands[0] = "npm install --no-package-lock";
  return commands.filter(Boolean).join(" && ");
}
