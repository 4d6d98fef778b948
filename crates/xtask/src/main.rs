//! `cargo xtask`: generators, benchmarks, fuzzing and packaging.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod dist;
mod fuzz;
mod notices;

use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Rewrite the generated schemas and docs pages
    Generate,
    /// Measure the release binary against its targets and peers
    Bench(bench::Args),
    /// Build the release archives, the Python wheel and the npm packages in `target/dist`; needs maturin and npm
    Dist,
    /// Fuzz the parsers; needs cargo-fuzz and a C++ compiler
    Fuzz(fuzz::Args),
}

fn main() -> ExitCode {
    match Task::parse() {
        Task::Generate => {
            must_run(cargo(["test", "--workspace", "generated_"]).env("SKILLSPEC_BLESS", "1"));
        }
        Task::Bench(args) => return bench::run(args),
        Task::Dist => dist::run(),
        Task::Fuzz(args) => fuzz::run(&args),
    }
    ExitCode::SUCCESS
}

fn cargo<const N: usize>(args: [&str; N]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(args).current_dir(xtask::repo());
    command
}

fn must_run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?} failed");
}

/// Builds the release binary and returns its path.
fn release_binary() -> PathBuf {
    must_run(&mut cargo(["build", "--release", "--locked"]));
    target_dir().join("release").join(format!("skillspec{}", std::env::consts::EXE_SUFFIX))
}

fn target_dir() -> PathBuf {
    xtask::path_from("CARGO_TARGET_DIR").unwrap_or_else(|| xtask::repo().join("target"))
}
