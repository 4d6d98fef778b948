//! `skillspec diff`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use skillspec_contract::{Change, Contract, Diff, MAX_BYTES};
use skillspec_parser::Source;
use skillspec_parser::files::read_stream;

use super::spec_arg::named;
use super::{inputs, load};
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, BOLD, GOOD};
use crate::output::{self, count};
use crate::{Status, escape};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The earlier contract or its folder; `-` reads it from stdin, as if it lay beside NEW
    old: PathBuf,
    /// The later contract, or its folder
    new: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// The outcome of `skillspec diff`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// Whether no safeguard is lost.
    ok: bool,
    #[serde(flatten)]
    diff: Diff,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let new = load(&named(&args.new, env))?;
    let old = load_old(&named(&args.old, env), &new)?;
    let diff = skillspec_contract::diff(&old, &new);
    let ok = diff.weakenings.is_empty();
    output::json_or(args.json, &Report { ok, diff }, |report| print(&report.diff));
    Ok(Status::passed_if(ok))
}

/// An earlier version is often piped from `git show`, and then has no folder of its own.
fn load_old(old: &Path, new: &Contract) -> Result<Contract, CliError> {
    let read = match old.to_str() {
        Some("-" | "/dev/stdin") => read_stream(io::stdin(), MAX_BYTES),
        _ if old.starts_with("/dev/fd") => {
            File::open(old).and_then(|pipe| read_stream(pipe, MAX_BYTES))
        }
        _ => return load(old),
    };
    let hint = "pipe in one contract, as from `git show main:my-skill/skill.spec.yml`";
    match read.map_err(|error| CliError::new(error, hint).context("cannot read OLD"))? {
        None => Err(CliError::new(format!("OLD is larger than {} MiB", MAX_BYTES >> 20), hint)),
        Some(bytes) if bytes.is_empty() => Err(CliError::new("OLD is empty", hint)),
        Some(bytes) => Contract::parse(Source::decode(bytes).text(), &new.dir().join("(OLD)"))
            .map_err(inputs::explain),
    }
}

fn print(diff: &Diff) {
    for change in &diff.changes {
        outln!("{}", describe(change));
    }
    for decided in &diff.decisions {
        let input = if decided.input.is_empty() {
            "an input that no rule matches".to_owned()
        } else {
            format!("{:?}", decided.input)
        };
        outln!("{BOLD}for {}{BOLD:#}", escape::line(&input));
        decided.changes.iter().for_each(|change| outln!("  {}", describe(change)));
    }
    for loss in &diff.weakenings {
        outln!("{BAD}weaker{BAD:#}: {}", escape::line(&loss.message));
    }
    let wording = match diff.other_changes.len() {
        0 => String::new(),
        n => format!(", and {n} in wording or tests"),
    };
    match (diff.changes.len(), diff.weakenings.len()) {
        (0, 0) => outln!("{GOOD}no change in behaviour{GOOD:#}{wording}"),
        (changes, 0) => {
            outln!("{} in behaviour{wording}; {GOOD}no weakening{GOOD:#}", count(changes, "change"))
        }
        (changes, lost) => outln!(
            "{} in behaviour{wording}; {BAD}{}{BAD:#}",
            count(changes, "change"),
            count(lost, "weakening")
        ),
    }
}

fn describe(Change { path, old, new }: &Change) -> String {
    let text = match (old, new) {
        (Value::Null, Value::Object(_)) => format!("+ {path}"),
        (Value::Object(_), Value::Null) => format!("- {path}"),
        (Value::Null, _) => format!("+ {path}: {}", plain(new)),
        (_, Value::Null) => format!("- {path}: {}", plain(old)),
        _ => format!("~ {path}: {} -> {}", plain(old), plain(new)),
    };
    escape::line(&text).into_owned()
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
