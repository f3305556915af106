# Builds and tries the packages of a release, and keeps them as the run's artifacts. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  conda-forge:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        ways: [wheel tarball, conda]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev package ${{ matrix.ways }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.ways }}
          path: |
            dist/voxflow-*
            dist/conda/linux-64/*.conda
          if-no-files-found: error

  debian:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: ./dev package deb
      - uses: actions/upload-artifact@v4
        with:
          name: deb
          path: dist
          if-no-files-found: error
