name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespace that the full-disk test mounts in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, node: 22, tests: "" }
          - { os: ubuntu-latest, node: 24, tests: "" }
          - { os: macos-latest, node: 22, tests: "" }
          # Most tests script their agent in sh, so Windows runs those that do not, and the demo.
          - { os: windows-latest, node: 22, tests: test/loop/windows.test.ts test/backlog test/import }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      # Only the linux job has every tool. Here a missing one is skipped by name.
      CI: ""
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test -- ${{ matrix.tests }}
      - run: npm run demo
