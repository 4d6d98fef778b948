name: test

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
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --component clippy --component rustfmt
      - run: cargo fmt --all --check
      - run: cargo clippy --workspace --all-targets --locked -- -D warnings
      - run: cargo doc --workspace --no-deps --locked
        env:
          RUSTDOCFLAGS: -D warnings
      - name: Run the tests that need no data set, client or browser
        run: cargo test --workspace --locked
      - name: Say which tests were not run
        run: echo "::notice title=Some tests were not run::The ignored tests need the data set, real clients or Chromium. The data set is not in this repository; .ci/run runs them all where it is."
      - run: cargo run --locked -- conformance

  semver:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # The check builds the release's commit.
          fetch-depth: 0
      - run: rustup toolchain install stable --profile minimal
      - uses: actions/cache@v5
        with:
          path: ~/.cache/skillspec-ci/cargo
          key: cargo-semver-checks-${{ runner.os }}-${{ hashFiles('.ci/semver') }}
      - run: .ci/semver

  licences:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check licenses

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/skillspec
        with:
          path: fixtures/skills
          checks: check
          fail-on: warning
