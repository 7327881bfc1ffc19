#!/usr/bin/env bash
# The linters and type checkers of every language. scripts/install-tools.sh installs those that npm lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/node_modules/.bin:$PATH:$PWD/.tools/lint/bin"

set -x
biome ci --colors=off --error-on-warnings .
tsc
ruff check .
ruff format --check .
mypy
shellcheck .ci/run scripts/*.sh templates/ralph/ralph.sh
actionlint
npm run --silent assemble -- --check
