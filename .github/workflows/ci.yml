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
    # Debian has Chromium's headless shell as a package, and .ci/run installs it as root.
    container: python:${{ matrix.python }}-trixie
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  quick:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # As constraints, the pins bring in none of the packages that only Linux needs.
      - run: python -m pip install -c requirements.txt -e ".[neural,english,cluster,dev]"
      - run: pytest --numprocesses 2 --ignore tests/browser -m "not slow"
        env:
          PYTHONUTF8: "1"
