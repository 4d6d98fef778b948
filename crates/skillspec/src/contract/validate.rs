//! `skillspec validate`.

use std::collections::HashSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use skillspec_contract::{Checked, Code, ContractId, Diagnostic, LoadError, Severity};
use skillspec_parser::files::{self, ReadError};

use super::inputs;
use crate::env::Env;
use crate::error::CliError;
use crate::output::style::{BAD, GOOD};
use crate::output::{self, count};
use crate::{Status, escape, sarif};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Contracts, folders to search for them, or installed skills' names [default: .]
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Print the report as SARIF, for code scanning
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with_all = ["json", "sarif"])]
    github: bool,
    /// Pass if there is no contract, as a commit hook should
    #[arg(long, conflicts_with_all = ["json", "sarif"])]
    if_present: bool,
    /// The least severity that makes the exit code 1
    #[arg(long, value_name = "SEVERITY", value_parser = ["error", "warning"], default_value = "error")]
    fail_on: String,
}

/// The outcome of `skillspec validate`.
#[derive(Serialize, JsonSchema)]
pub(super) struct Report {
    /// Whether the command exits 0.
    ok: bool,
    /// Every contract that was read.
    contracts: Vec<ContractSummary>,
    /// Their errors and warnings.
    diagnostics: Vec<Finding>,
    /// Why some files could not be read.
    unreadable: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct ContractSummary {
    path: String,
    valid: bool,
    id: Option<ContractId>,
    /// `skillspec/v0`, `skillspec/v1` or `skillspec/v2`.
    version: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Finding {
    severity: Severity,
    code: &'static str,
    message: String,
    help: String,
    file: String,
    line: usize,
    column: usize,
}

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let Some(specs) = super::spec_arg::all_named(&args.specs, args.if_present, env) else {
        return Ok(Status::Done);
    };
    let (mut checked, mut unreadable) = check_all(&specs)?;
    if checked.is_empty() && unreadable.len() == 1 {
        return Err(inputs::unreadable(unreadable.remove(0)));
    }
    add_conflicts(&mut checked);
    let by_contract = first_reports(&checked);
    let diagnostics = by_contract.concat();
    let passed =
        !diagnostics.iter().any(|d| d.severity == Severity::Error || args.fail_on == "warning");
    if args.json {
        output::json(&report(passed && unreadable.is_empty(), &checked, &diagnostics, &unreadable));
    } else if args.sarif {
        print_sarif(&diagnostics);
    } else {
        print_text(&checked, &by_contract);
    }
    if args.github {
        diagnostics.iter().copied().for_each(inputs::annotate);
    }
    let failures = unreadable.into_iter().map(|error| inputs::unreadable(error).report());
    Ok(failures.fold(Status::passed_if(passed), |_, failure| failure))
}

type CheckedFile = (PathBuf, Checked);

fn check_all(specs: &[PathBuf]) -> Result<(Vec<CheckedFile>, Vec<ReadError>), CliError> {
    let found = inputs::expand(specs)?;
    let bar = (found.len() > 1).then(|| output::progress("Validating", Some(found.len())));
    let (mut checked, mut unreadable) = (Vec::new(), Vec::new());
    for file in found {
        match file.map(|path| (skillspec_contract::check(&path), path)) {
            Ok((Ok(outcome), path)) => checked.push((path, outcome)),
            Ok((Err(LoadError::Invalid { diagnostics, .. }), path)) => {
                checked.push((path, Checked { contract: None, diagnostics }))
            }
            Ok((Err(LoadError::Unreadable { cause, .. }), _)) | Err(cause) => {
                unreadable.push(cause)
            }
        }
        bar.iter().for_each(|bar| bar.inc(1));
    }
    Ok((checked, unreadable))
}

fn add_conflicts(checked: &mut [CheckedFile]) {
    let valid = checked
        .iter()
        .enumerate()
        .filter_map(|(index, (_, checked))| Some((index, checked.contract.as_ref()?)));
    let (positions, contracts): (Vec<_>, Vec<_>) = valid.unzip();
    for conflict in skillspec_contract::conflicts(&contracts) {
        checked[positions[conflict.requiring]].1.diagnostics.push(conflict.diagnostic);
    }
}

/// Each contract's diagnostics, but for those in a shared parent or fragment that came earlier.
fn first_reports(checked: &[CheckedFile]) -> Vec<Vec<&Diagnostic>> {
    let mut seen = HashSet::new();
    let firsts = checked.iter().map(|(_, checked)| {
        let all = checked.diagnostics.iter();
        all.filter(|&d| seen.insert((files::normalize(&d.file), d.span, &d.message))).collect()
    });
    firsts.collect()
}

fn report(
    ok: bool,
    checked: &[CheckedFile],
    diagnostics: &[&Diagnostic],
    unreadable: &[ReadError],
) -> Report {
    let contracts = checked.iter().map(|(path, Checked { contract, .. })| ContractSummary {
        path: inputs::file_name(path),
        valid: contract.is_some(),
        id: contract.as_ref().map(|contract| contract.id.clone()),
        version: contract.as_ref().map(|contract| contract.version()),
    });
    let diagnostics = diagnostics.iter().map(|diagnostic| Finding {
        severity: diagnostic.severity,
        code: diagnostic.code.as_str(),
        message: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
        file: inputs::file_name(&diagnostic.file),
        line: diagnostic.line,
        column: diagnostic.column,
    });
    let unreadable = unreadable.iter().map(ToString::to_string).collect();
    Report { ok, contracts: contracts.collect(), diagnostics: diagnostics.collect(), unreadable }
}

fn print_sarif(diagnostics: &[&Diagnostic]) {
    let rules = Code::ALL.iter().map(|code| sarif::Rule {
        id: code.as_str(),
        summary: code.summary(),
        explanation: code.summary(),
    });
    let files: Vec<_> =
        diagnostics.iter().map(|diagnostic| inputs::file_name(&diagnostic.file)).collect();
    let results =
        diagnostics.iter().zip(&files).map(|(diagnostic, file)| inputs::view(diagnostic, file));
    output::json_value(&sarif::log(rules, results));
}

fn print_text(checked: &[CheckedFile], by_contract: &[Vec<&Diagnostic>]) {
    for ((path, Checked { contract, diagnostics }), shown) in checked.iter().zip(by_contract) {
        shown.iter().copied().for_each(inputs::print);
        let path = files::slashed(path);
        let path = escape::line(&path);
        match contract {
            Some(contract) => {
                outln!("{GOOD}ok{GOOD:#}: {path} is {} ({})", contract.id, contract.version())
            }
            None => {
                let errors = diagnostics.iter().filter(|d| d.severity == Severity::Error).count();
                outln!("{BAD}invalid{BAD:#}: {path} has {}", count(errors, "error"));
            }
        }
    }
    if checked.len() > 1 {
        let valid = checked.iter().filter(|(_, checked)| checked.contract.is_some()).count();
        let warnings = by_contract.iter().flatten().filter(|d| d.severity == Severity::Warning);
        outln!(
            "{} of {} valid, {}",
            output::number(valid),
            count(checked.len(), "contract"),
            count(warnings.count(), "warning")
        );
    }
}
