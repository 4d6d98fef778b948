//! Runs the targets in `crates/xtask/fuzz` with cargo-fuzz, starting from the fixtures.

use std::fs;
use std::path::Path;

use skillspec_parser::files::sha256;

use crate::{cargo, must_run, target_dir};

const TARGETS: [&str; 14] = [
    "frontmatter",
    "contract",
    "shell",
    "powershell",
    "cmd",
    "ledger",
    "hook",
    "transcript",
    "session",
    "lock",
    "evals",
    "proposals",
    "receipt",
    "audit",
];
const MAX_INPUT_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The parsers to fuzz; all by default
    #[arg(value_parser = TARGETS)]
    targets: Vec<String>,
    /// How long each one runs
    #[arg(long, default_value_t = 600)]
    seconds: u32,
}

pub(crate) fn run(args: &Args) {
    let is_wanted = |name: &&str| args.targets.is_empty() || args.targets.iter().any(|t| t == name);
    for target in TARGETS.into_iter().filter(is_wanted) {
        let corpus = target_dir().join("fuzz").join(target);
        fs::create_dir_all(&corpus).expect("make the corpus folder");
        for folder in ["fixtures", "crates/skillspec/plugin", "crates/skillspec-eval"]
            .map(|it| xtask::repo().join(it))
            .into_iter()
            .chain(xtask::shared())
        {
            seed(target, &folder, &corpus);
        }
        // Sanitizers are off: they need a nightly compiler, and there is almost no `unsafe` code.
        let mut fuzz =
            cargo(["fuzz", "run", "-s", "none", "-a", "--fuzz-dir", "crates/xtask/fuzz"]);
        fuzz.arg("parsers").arg(corpus).args(["--", "-timeout=10", "-print_final_stats=1"]);
        fuzz.arg(format!("-max_len={MAX_INPUT_BYTES}"));
        fuzz.arg(format!("-max_total_time={}", args.seconds));
        must_run(fuzz.env("SKILLSPEC_FUZZ", target));
    }
}

/// Copies the inputs for `target` that lie below `folder` into the fuzzer's starting corpus.
fn seed(target: &str, folder: &Path, corpus: &Path) {
    let walk = walkdir::WalkDir::new(folder).into_iter();
    for entry in walk.filter_entry(|entry| !entry.path().ends_with("corpus")).flatten() {
        let Ok(bytes) = fs::read(entry.path()) else { continue };
        for input in inputs(target, entry.path(), &bytes) {
            xtask::write(&corpus.join(sha256(&input)), &input[..input.len().min(MAX_INPUT_BYTES)]);
        }
    }
}

/// The inputs for `target` that one file holds.
fn inputs(target: &str, path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    let is_below = |folder: &str| path.iter().any(|part| part == folder);
    let rows =
        || bytes.split(|&byte| byte == b'\n').map(serde_json::from_slice::<serde_json::Value>);
    let is_whole_input = match target {
        "frontmatter" => path.ends_with("SKILL.md"),
        "contract" => path.ends_with("skill.spec.yml"),
        "ledger" => path.ends_with("execution.jsonl"),
        "hook" => is_below("payloads") && !path.ends_with("transcript.jsonl"),
        "transcript" => path.ends_with("transcript.jsonl"),
        "session" => is_below("transcripts") && !is_below("careful"),
        "lock" => {
            path.extension().is_some_and(|it| it == "lock") || path.ends_with("skills-lock.json")
        }
        "evals" => path.ends_with("evals.json"),
        "proposals" => path.ends_with("proposals.json"),
        "receipt" => is_below("receipt"),
        "audit" => is_below("rules") || is_below("faults") || is_below(".claude-plugin"),
        _ => false,
    };
    match target {
        "shell" | "powershell" | "cmd" if path.ends_with("calls.jsonl") => {
            rows().flatten().filter_map(|row| Some(row["input"].as_str()?.into())).collect()
        }
        _ if is_whole_input => vec![bytes.to_vec()],
        _ => Vec::new(),
    }
}
