name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # A binary runs on the Linux that built it and on later ones, so an old one is used.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal
      - run: pipx install maturin
      - run: cargo xtask dist
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.os }}
          # Every job makes the source archive and npm's launcher; only one job's are kept.
          path: |
            target/dist/
            ${{ matrix.os != 'ubuntu-22.04' && '!target/dist/*-source.*' || '' }}
            ${{ matrix.os != 'ubuntu-22.04' && '!target/dist/skillspec-cli-[0-9]*.tgz' || '' }}

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
