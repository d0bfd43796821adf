# Builds the Windows and macOS downloads from the same spec as Linux's, and runs them. Linux is .ci/run's job.
name: Bundle

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: [packaging/**, pyproject.toml, tests/smoke/**, .github/workflows/bundle.yml]

permissions:
  contents: read

jobs:
  bundle:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows, runner: windows-latest }
          - { name: macos, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build
        run: python packaging/bootstrap.py bundle
      - name: Run it with no Python on PATH
        run: python packaging/bootstrap.py smoke
      - uses: actions/upload-artifact@v7
        with:
          name: gpu-advisor-${{ matrix.name }}
          path: dist/
          if-no-files-found: error
          compression-level: 0
