#!/usr/bin/env bash
# Installs into .tools/ what the linters and the tests need beyond npm's packages. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

install() {
  local folder=".tools/$1"
  shift
  [ "$(cat "$folder/.wanted" 2>/dev/null)" != "$*" ] || return 0
  rm -rf "$folder"
  micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$PWD/$folder" "$@"
  echo "$*" >"$folder/.wanted"
}

install lint shellcheck ruff mypy uv actionlint
install sandbox bubblewrap
install pytest pytest
install go go-nocgo
# A git that has reftable, and Git LFS.
install git git git-lfs
install poetry poetry
install yarn yarn
# Yarn is a CommonJS file, and Node would go by this project's package.json.
echo '{}' >.tools/yarn/package.json
# The oldest Python that the driver supports, in a build that starts quickly. The tests still meet the system's too.
install python python=3.11
install node18 nodejs=18
# For pi, one of the real agent CLIs.
install node22 nodejs=22
# The oldest bash that conda-forge has. macOS brings its own 3.2, which the tests then find on PATH.
install bash4 bash=4.4
# It starts several times faster than jq 1.6, which the tests still meet where the system has it.
install jq jq=1.8
# The GitHub CLI, which the tests of `pr` run against a mock.
install gh gh
