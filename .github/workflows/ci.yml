name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/dev.py test

  action:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The sound example passes
        uses: ./ # zizmor: ignore[self-repository]
        with:
          working-directory: examples/site
          strict: true
      - name: The broken example fails
        id: broken
        continue-on-error: true
        uses: ./ # zizmor: ignore[self-repository]
        with:
          paths: examples/broken
      - shell: bash
        env:
          RESULT: ${{ steps.broken.outcome }} ${{ steps.broken.outputs.errors }}
        run: test "$RESULT" = "failure 3"

  generators:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install -y hugo jekyll ruby-jekyll-sitemap
      - run: python3 scripts/dev.py generators
